import {
  CreateQueueCommand,
  DeleteMessageBatchCommand,
  ReceiveMessageCommand,
  SendMessageBatchCommand,
  SQSClient,
} from "@aws-sdk/client-sqs";
import { buildApp } from "fauxqs";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { sqsMessenger } from "../../shared/messaging/sqs-messenger.ts";
import { messengerContract } from "./messenger-contract.ts";

const app = buildApp({ logger: false });
const queueUrls = {};
let endpoint;
let client;

const connect = () =>
  new SQSClient({
    endpoint,
    useQueueUrlAsEndpoint: false,
    region: "us-east-1",
    credentials: { accessKeyId: "test", secretAccessKey: "testtest" },
  });

beforeAll(async () => {
  endpoint = await app.listen({ host: "127.0.0.1", port: 0 });
  client = connect();
  for (const queue of ["alerts", "events"]) {
    queueUrls[queue] = (await client.send(new CreateQueueCommand({ QueueName: queue }))).QueueUrl;
  }
}, 60_000);
afterAll(() => app.close());

async function drain(queue) {
  const QueueUrl = queueUrls[queue];
  const { Messages = [] } = await client.send(new ReceiveMessageCommand({ QueueUrl, MaxNumberOfMessages: 10 }));
  if (Messages.length === 0) return [];
  const Entries = Messages.map(({ ReceiptHandle }, n) => ({ Id: String(n), ReceiptHandle }));
  await client.send(new DeleteMessageBatchCommand({ QueueUrl, Entries }));
  return [...Messages.map(({ Body }) => JSON.parse(Body)), ...(await drain(queue))];
}

messengerContract("fauxqs", () => ({ messenger: sqsMessenger(client, queueUrls), drain }));

/** The first entry of each of the first `times` batches fails, in an answer whose status is 200. */
function failingFirstEntry(times, failure) {
  const failing = connect();
  let left = times;
  failing.middlewareStack.add(
    (next) => async (call) => {
      if (left-- <= 0) return next(call);
      const [first, ...Entries] = call.input.Entries;
      if (Entries.length > 0) await client.send(new SendMessageBatchCommand({ ...call.input, Entries }));
      return { output: { Failed: [{ Id: first.Id, ...failure }] } };
    },
    { step: "initialize", priority: "high" },
  );
  return sqsMessenger(failing, queueUrls);
}

describe("the SQS messenger", { timeout: 60_000 }, () => {
  it("sends again only the entries that failed", async () => {
    await failingFirstEntry(2, { Code: "InternalError", SenderFault: false }).send("events", [{ n: 1 }, { n: 2 }]);
    expect((await drain("events")).map(({ n }) => n).sort()).toEqual([1, 2]);
  });

  it("throws when an entry keeps failing", async () => {
    const messenger = failingFirstEntry(Infinity, { Code: "InternalError", SenderFault: false });
    await expect(messenger.send("events", [{}])).rejects.toThrow("events queue refused 1 of 1 messages: InternalError");
  });

  it("does not send again what the queue called invalid", async () => {
    const messenger = failingFirstEntry(1, { Code: "InvalidMessageContents", SenderFault: true });
    await expect(messenger.send("events", [{}])).rejects.toThrow("InvalidMessageContents");
  });

  it("names a queue that it has no URL for", async () => {
    await expect(sqsMessenger(client, queueUrls).send("settle", [{}])).rejects.toThrow("no URL for the settle queue");
  });
});
