import { SendMessageCommand } from "@aws-sdk/client-sqs";
import type { S3Notification } from "../s3/notification.ts";
import type { Wiring } from "../wiring.ts";
import type { Sqs } from "./sqs.ts";

/** Sends each event where its bucket's notification configuration says. */
export async function notifyQueues({ Records }: S3Notification, buckets: Wiring["buckets"], sqs: Sqs): Promise<void> {
  for (const record of Records) {
    const targets = buckets[record.s3.bucket.name]?.NotificationConfiguration?.QueueConfigurations ?? [];
    for (const { Event, Queue } of targets) {
      if (!`s3:${record.eventName}`.startsWith(Event.replace(/\*$/, ""))) continue;
      const MessageBody = JSON.stringify({ Records: [record] });
      await sqs.client.send(new SendMessageCommand({ QueueUrl: sqs.urlOf(Queue), MessageBody }));
    }
  }
}
