import { json } from "node:stream/consumers";
import { SFNClient } from "@aws-sdk/client-sfn";
import { describe, expect, it } from "vitest";
import { stepFunctionsWorkflows } from "../../shared/messaging/step-functions-workflows.ts";
import { loopbackServer } from "../origins/loopback-server.ts";

const ARN = "arn:aws:states:us-east-1:000000000000:stateMachine:refetch";

async function answering(status, body, arns = { refetch: ARN }) {
  const received = [];
  const { url } = await loopbackServer(async (request, response) => {
    received.push(await json(request));
    response.writeHead(status, { "content-type": "application/x-amz-json-1.0" }).end(JSON.stringify(body));
  });
  const credentials = { accessKeyId: "test", secretAccessKey: "testtest" };
  const client = new SFNClient({ endpoint: url, region: "us-east-1", credentials });
  return { workflows: stepFunctionsWorkflows(client, arns), received };
}

describe("Step Functions workflows", () => {
  it("starts a named execution with its input as JSON", async () => {
    const { workflows, received } = await answering(200, { executionArn: `${ARN}:one`, startDate: 0 });
    await workflows.start("refetch", "one", { attempt: 1 });
    expect(received).toEqual([{ stateMachineArn: ARN, name: "one", input: '{"attempt":1}' }]);
  });

  it("takes a name that is taken as done", async () => {
    const { workflows } = await answering(400, { __type: "ExecutionAlreadyExists" });
    await expect(workflows.start("refetch", "one", {})).resolves.toBeUndefined();
  });

  it("passes any other refusal on", async () => {
    const { workflows } = await answering(400, { __type: "StateMachineDoesNotExist" });
    await expect(workflows.start("refetch", "one", {})).rejects.toMatchObject({ name: "StateMachineDoesNotExist" });
  });

  it("names a workflow that it has no ARN for", async () => {
    const { workflows } = await answering(200, {}, {});
    await expect(workflows.start("refetch", "one", {})).rejects.toThrow("no ARN for the refetch workflow");
  });
});
