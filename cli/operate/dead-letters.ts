import type { FileHandle } from "node:fs/promises";
import {
  ChangeMessageVisibilityCommand,
  DeleteMessageCommand,
  GetQueueAttributesCommand,
  type Message,
  ReceiveMessageCommand,
  SendMessageCommand,
} from "@aws-sdk/client-sqs";
import pMap from "p-map";
import { z } from "zod";
import type { QueueName } from "../../shared/messaging/messenger.ts";
import type { OperatedGate } from "./operated-gate.ts";

type Queues = Pick<OperatedGate, "sqs" | "queues" | "deadLetters">;

const BATCH = 10;
/** A message that was received and not deleted is back after this. */
const HIDDEN_SECONDS = 30;
/** A short poll asks only some of SQS's servers, and can miss messages. */
const POLL_SECONDS = 2;

/** SQS gives these with every message. */
const Letter = z.object({ MessageId: z.string(), Body: z.string(), ReceiptHandle: z.string() });
type Letter = Message & z.infer<typeof Letter>;

const Depth = z.object({
  ApproximateNumberOfMessages: z.coerce.number(),
  ApproximateNumberOfMessagesNotVisible: z.coerce.number(),
});

/** SQS's own count, which can lag by a minute. No message is touched. */
export async function countDeadLetters({ sqs, deadLetters }: Queues, queue: QueueName): Promise<number> {
  const { Attributes } = await sqs.send(
    new GetQueueAttributesCommand({ QueueUrl: deadLetters[queue], AttributeNames: Depth.keyof().options }),
  );
  const depth = Depth.parse(Attributes);
  return depth.ApproximateNumberOfMessages + depth.ApproximateNumberOfMessagesNotVisible;
}

/**
 * Moves up to `limit` dead letters back to their queue, and yields how many each batch moved.
 * Each is deleted only once it has been sent, so a crash can repeat a message but not lose one.
 */
export async function* replayDeadLetters(gate: Queues, queue: QueueName, limit: number): AsyncGenerator<number> {
  const { sqs } = gate;
  const QueueUrl = gate.deadLetters[queue];
  /** A message keeps its id when it becomes a dead letter, so one that fails again is known, and left. */
  const sent = new Set<string | undefined>();
  const cameBack = new Set<string>();

  async function replay({ Body, MessageAttributes, ReceiptHandle }: Message): Promise<void> {
    const copy = { QueueUrl: gate.queues[queue], MessageBody: Body, MessageAttributes };
    sent.add((await sqs.send(new SendMessageCommand(copy))).MessageId);
    await sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle }));
  }

  for (let left = limit; left > 0; ) {
    const messages = await receive(gate, queue, left);
    if (messages.every(({ MessageId }) => cameBack.has(MessageId))) return;
    for (const { MessageId } of messages) if (sent.has(MessageId)) cameBack.add(MessageId);

    const batch = messages.filter(({ MessageId }) => !cameBack.has(MessageId));
    await pMap(batch, replay);
    left -= batch.length;
    yield batch.length;
  }
}

/** Gives up to `limit` dead letters, and leaves them waiting. Their queue sets no limit on receives. */
export async function peekAtDeadLetters(gate: Queues, queue: QueueName, limit: number): Promise<Letter[]> {
  const QueueUrl = gate.deadLetters[queue];
  const seen = new Map<string, Letter>();
  // Each stays hidden until the end, so that the next receive gives others.
  while (seen.size < limit) {
    const before = seen.size;
    for (const letter of await receive(gate, queue, limit - before)) seen.set(letter.MessageId, letter);
    if (seen.size === before) break;
  }
  const show = ({ ReceiptHandle }: Letter) =>
    gate.sqs.send(new ChangeMessageVisibilityCommand({ QueueUrl, ReceiptHandle, VisibilityTimeout: 0 }));
  await pMap(seen.values(), show, { concurrency: BATCH });
  return [...seen.values()];
}

/** Deletes up to `limit` dead letters, each only once it is on disk in `file`. Yields how many each batch deleted. */
export async function* discardDeadLetters(
  gate: Queues,
  queue: QueueName,
  limit: number,
  file: FileHandle,
): AsyncGenerator<number> {
  const QueueUrl = gate.deadLetters[queue];
  const line = ({ MessageId: id, Body: body, MessageAttributes: attributes = {} }: Letter) =>
    `${JSON.stringify({ queue, id, body, attributes })}\n`;

  for (let left = limit; left > 0; ) {
    const batch = await receive(gate, queue, left);
    if (batch.length === 0) return;
    await file.appendFile(batch.map(line).join(""));
    await file.sync();
    await pMap(batch, ({ ReceiptHandle }) => gate.sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle })));
    left -= batch.length;
    yield batch.length;
  }
}

async function receive({ sqs, deadLetters }: Queues, queue: QueueName, limit: number): Promise<Letter[]> {
  const { Messages = [] } = await sqs.send(
    new ReceiveMessageCommand({
      QueueUrl: deadLetters[queue],
      MaxNumberOfMessages: Math.min(BATCH, limit),
      MessageAttributeNames: ["All"],
      VisibilityTimeout: HIDDEN_SECONDS,
      WaitTimeSeconds: POLL_SECONDS,
    }),
  );
  return Messages.map((message) => ({ ...message, ...Letter.parse(message) }));
}
