import { execFile } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { builtPath } from "../../infra/built-path.ts";
import { readWiring } from "../../local/wiring.ts";
import { startTestGate, sums } from "../e2e/harness.ts";
import { scratchFolder } from "../local/scratch-folder.ts";

const CALL = `const { handler } = await import("./index.mjs");
const result = await handler(JSON.parse(process.argv[1]), { getRemainingTimeInMillis: () => 900_000 });
console.log(JSON.stringify(result));`;

/** Runs a bundle as Lambda does, far from node_modules, against an embedded gate's stand-ins. */
async function invoke(name, event, { stack }) {
  const folder = scratchFolder();
  cpSync(builtPath(`functions/${name}`), folder, { recursive: true });
  writeFileSync(path.join(folder, "contracts.json"), JSON.stringify([{ name: "erp.yaml", text: "source: erp" }]));
  const variables = Object.entries((await readWiring()).functions[name].Environment.Variables).map(([key, value]) => [
    key,
    key.endsWith("_QUEUE_URL") ? stack.queues.alerts.replace(/alerts$/, value) : value,
  ]);
  const env = {
    ...process.env,
    ...Object.fromEntries(variables),
    AWS_ACCESS_KEY_ID: stack.credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: stack.credentials.secretAccessKey,
    AWS_ENDPOINT_URL_S3: stack.endpoints.s3,
    AWS_ENDPOINT_URL_SQS: stack.endpoints.sqs,
    AWS_ENDPOINT_URL_DYNAMODB: stack.endpoints.dynamodb,
  };
  const words = ["--input-type=module", "--eval", CALL, JSON.stringify(event)];
  const { stdout } = await promisify(execFile)(process.execPath, words, { cwd: folder, env });
  return JSON.parse(stdout.trim().split("\n").at(-1));
}

const batchOf = (...bodies) => ({
  Records: bodies.map((body, n) => ({
    messageId: `m${n}`,
    receiptHandle: `r${n}`,
    body: JSON.stringify(body),
    attributes: { ApproximateReceiveCount: "1" },
  })),
});

const httpRequest = (authorizer) => ({
  version: "2.0",
  rawPath: "/iam/viewer/api/deliveries",
  rawQueryString: "",
  headers: { host: "api.example.org" },
  requestContext: { domainName: "api.example.org", http: { method: "GET" }, authorizer },
});

describe("the bundles that are deployed", () => {
  it("inspect reads a file, and fails a poison message alone", async () => {
    const gate = await startTestGate();
    await gate.upload("erp/1/", { "a.csv": "id\n1\n" });
    const batch = batchOf({ inspect: "erp/1/a.csv" }, { Event: "s3:TestEvent" }, "poison");
    expect(await invoke("inspect", batch, gate)).toEqual({ batchItemFailures: [{ itemIdentifier: "m2" }] });
  });

  it("settle fails a poison message", async () => {
    const result = await invoke("settle", batchOf({ delivery: 7 }), await startTestGate());
    expect(result).toEqual({ batchItemFailures: [{ itemIdentifier: "m0" }] });
  });

  it("sweep goes round an empty bucket", async () => {
    expect(await invoke("sweep", {}, await startTestGate())).toEqual({ lapEnded: expect.any(Boolean) });
  });

  it("refetch refuses a task that the workflow does not send", async () => {
    await expect(invoke("refetch", { task: "other" }, await startTestGate())).rejects.toThrow("ZodError");
  });

  it("review answers under its route, and only to a caller whom IAM has named", async () => {
    const gate = await startTestGate();
    const files = { "a.csv": "id\n1\n" };
    await gate.upload("erp/1/", { ...files, SHA256SUMS: sums(files) });
    await gate.released("erp/1/SHA256SUMS");

    const signed = await invoke("review", httpRequest({ iam: { userArn: "arn:aws:iam::111122223333:user/a" } }), gate);
    expect(JSON.parse(signed.body).deliveries).toMatchObject([{ manifest: "erp/1/SHA256SUMS" }]);
    expect(await invoke("review", httpRequest(undefined), gate)).toMatchObject({ statusCode: 401 });
  });
});
