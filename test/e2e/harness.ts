import { createHash } from "node:crypto";
import { createServer } from "node:http";
import { GetObjectCommand, ListObjectVersionsCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import {
  DeleteMessageCommand,
  GetQueueUrlCommand,
  ReceiveMessageCommand,
  SendMessageCommand,
  SQSClient,
} from "@aws-sdk/client-sqs";
import { expect, onTestFinished } from "vitest";
import { startGate } from "../../local/gate.ts";
import { listen } from "../../local/loopback.ts";
import { scratchFolder } from "../local/scratch-folder.ts";

/** A SHA256SUMS that is true of `files`. */
export const sums = (files) =>
  Object.entries(files)
    .map(([name, body]) => `${createHash("sha256").update(body).digest("hex")}  ${name}\n`)
    .join("");

/** A producer's web server. `answer` gets the response and the request's number, from 1. */
export async function startOrigin(answer) {
  const origin = { url: "", requests: 0 };
  const server = createServer((_, response) => answer(response, ++origin.requests));
  origin.url = `${await listen(server, 0)}/exports/`;
  onTestFinished(() => server.close().closeAllConnections());
  return origin;
}

/** An embedded gate that stops with the test. Contracts are given as objects. */
export async function startTestGate({ data = scratchFolder(), contracts = [], port = 0 } = {}) {
  const logged = [];
  const gate = await startGate({
    data,
    port,
    contracts: contracts.map((contract) => ({ name: `${contract.source}.yaml`, text: JSON.stringify(contract) })),
    telemetry: { log: (level, message, fields) => logged.push({ level, message, ...fields }), count() {} },
  });
  onTestFinished(gate.stop);
  return { ...gate, ...clientOf(gate.stack), data, logged };
}

/** What a producer and a consumer do, given a stack.json. */
export function clientOf({ region, credentials, endpoints, buckets }) {
  const s3 = new S3Client({ region, credentials: { ...credentials }, endpoint: endpoints.s3, forcePathStyle: true });
  const sqs = new SQSClient({
    region,
    credentials: { ...credentials },
    endpoint: endpoints.sqs,
    useQueueUrlAsEndpoint: false,
  });
  const urlOf = async (QueueName) => (await sqs.send(new GetQueueUrlCommand({ QueueName }))).QueueUrl;
  const received = {};

  const client = {
    async upload(prefix, files) {
      for (const [name, Body] of Object.entries(files)) {
        await s3.send(new PutObjectCommand({ Bucket: buckets.landing, Key: prefix + name, Body }));
      }
    },

    async read(bucket, Key) {
      return (await s3.send(new GetObjectCommand({ Bucket: buckets[bucket], Key }))).Body.transformToString();
    },

    /** A key comes once for each of its versions. */
    async versions(bucket) {
      const { Versions = [] } = await s3.send(new ListObjectVersionsCommand({ Bucket: buckets[bucket] }));
      return Versions.map(({ Key }) => Key);
    },

    released: (manifest) => expect.poll(() => client.versions("verified")).toContain(`_receipts/${manifest}.json`),

    async send(queue, MessageBody) {
      await sqs.send(new SendMessageCommand({ QueueUrl: await urlOf(queue), MessageBody }));
    },

    /** The bodies of all that a queue has had so far. */
    async bodies(queue) {
      const QueueUrl = await urlOf(queue);
      const { Messages = [] } = await sqs.send(new ReceiveMessageCommand({ QueueUrl, MaxNumberOfMessages: 10 }));
      for (const { ReceiptHandle } of Messages) await sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle }));
      received[queue] = [...(received[queue] ?? []), ...Messages.map(({ Body }) => Body)];
      return received[queue];
    },

    /** The first message on a queue, once there is one. */
    async message(queue) {
      await expect.poll(() => client.bodies(queue)).not.toEqual([]);
      return JSON.parse(received[queue][0]);
    },
  };
  return client;
}
