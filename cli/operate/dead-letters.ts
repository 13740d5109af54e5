import {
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
  const cameBack = new Set<string | undefined>();

  async function replay({ Body, MessageAttributes, ReceiptHandle }: Message): Promise<void> {
    const copy = { QueueUrl: gate.queues[queue], MessageBody: Body, MessageAttributes };
    sent.add((await sqs.send(new SendMessageCommand(copy))).MessageId);
    await sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle }));
  }

  for (let left = limit; left > 0; ) {
    const { Messages: messages = [] } = await sqs.send(
      new ReceiveMessageCommand({
        QueueUrl,
        MaxNumberOfMessages: Math.min(BATCH, left),
        MessageAttributeNames: ["All"],
        VisibilityTimeout: HIDDEN_SECONDS,
        WaitTimeSeconds: POLL_SECONDS,
      }),
    );
    if (messages.every(({ MessageId }) => cameBack.has(MessageId))) return;
    for (const { MessageId } of messages) if (sent.has(MessageId)) cameBack.add(MessageId);

    const batch = messages.filter(({ MessageId }) => !cameBack.has(MessageId));
    await pMap(batch, replay);
    left -= batch.length;
    yield batch.length;
  }
}
