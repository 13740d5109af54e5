import { CloudFormationClient } from "@aws-sdk/client-cloudformation";
import { SQSClient } from "@aws-sdk/client-sqs";
import { z } from "zod";
import { CALL_LIMITS } from "../../functions/runtime/clients.ts";
import type { Connection as ServiceConnection } from "../../functions/runtime/runtime.ts";
import { connectionTo } from "../../local/connection.ts";
import { byQueue, QUEUE_NAMES, type QueueName } from "../../shared/messaging/messenger.ts";
import type { ObjectStore } from "../../shared/storage/object-store.ts";
import { createS3Client } from "../../shared/storage/s3-client.ts";
import { s3ObjectStore } from "../../shared/storage/s3-object-store.ts";
import { signedConnection } from "../review/aws-connection.ts";
import type { Connection } from "../review/connection.ts";
import { chosenGate, type GateOptions } from "../review/gate-options.ts";
import { LoopbackUrl, localConnection, readGateFile } from "../review/local-connection.ts";
import { stackOutputs } from "../review/stack-outputs.ts";

/** A gate as its operator reaches it: through the review API, and directly for what that API cannot show. */
export interface OperatedGate {
  readonly review: Connection;
  readonly store: ObjectStore;
  readonly sqs: SQSClient;
  readonly buckets: { readonly landing: string; readonly verified: string };
  readonly queues: Readonly<Record<QueueName, string>>;
  readonly deadLetters: Readonly<Record<QueueName, string>>;
}

const QueueUrls = z.record(z.enum(QUEUE_NAMES), z.url());

const StackFile = z.object({
  credentials: z.object({ accessKeyId: z.string(), secretAccessKey: z.string() }),
  endpoints: z.object({ s3: LoopbackUrl, sqs: LoopbackUrl }),
  buckets: z.object({ landing: z.string(), verified: z.string() }),
  queues: QueueUrls,
  deadLetters: QueueUrls,
});

export function operatedGate(options: GateOptions): Promise<OperatedGate> {
  const gate = chosenGate(options);
  return "stack" in gate ? onAws(gate.stack) : embedded(gate.folder);
}

async function onAws(stack: string): Promise<OperatedGate> {
  const client = new CloudFormationClient();
  const output = await stackOutputs(client, stack);
  const urls = (suffix: string) => byQueue((name) => output(name.charAt(0).toUpperCase() + name.slice(1) + suffix));
  return {
    review: signedConnection(client, output),
    ...clients({}, {}),
    buckets: { landing: output("LandingBucket"), verified: output("VerifiedBucket") },
    queues: urls("QueueUrl"),
    deadLetters: urls("DeadLettersUrl"),
  };
}

async function embedded(folder: string): Promise<OperatedGate> {
  const review = await localConnection(folder);
  const { credentials, endpoints, ...names } = await readGateFile(folder, "stack.json", (text) =>
    StackFile.parse(JSON.parse(text)),
  );
  return {
    review,
    ...clients(connectionTo(endpoints.s3, credentials), connectionTo(endpoints.sqs, credentials)),
    ...names,
  };
}

function clients(s3: ServiceConnection, sqs: ServiceConnection) {
  return {
    store: s3ObjectStore(createS3Client(s3)),
    sqs: new SQSClient({ ...CALL_LIMITS, ...sqs, useQueueUrlAsEndpoint: false }),
  };
}
