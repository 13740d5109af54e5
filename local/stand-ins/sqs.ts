import {
  CreateQueueCommand,
  GetQueueAttributesCommand,
  SetQueueAttributesCommand,
  SQSClient,
} from "@aws-sdk/client-sqs";
import { buildApp } from "fauxqs";
import { z } from "zod";
import { connectionTo } from "../connection.ts";
import type { Credentials } from "../data-folder.ts";
import { admitOnly, LOOPBACK, type Service } from "../loopback.ts";
import type { Wiring } from "../wiring.ts";

interface SqsOptions {
  readonly port: number;
  readonly credentials: Credentials;
  readonly queues: Wiring["queues"];
}

export interface Sqs extends Service {
  readonly client: SQSClient;
  urlOf(queue: string): string;
}

/** The queues are in memory. After a restart, the sweep finds the work that they held. */
export async function startSqs({ port, credentials, queues }: SqsOptions): Promise<Sqs> {
  const app = buildApp({ logger: false });
  admitOnly(app.server, credentials.accessKeyId);
  const url = await app.listen({ host: LOOPBACK, port });
  const client = new SQSClient({ ...connectionTo(url, credentials), useQueueUrlAsEndpoint: false });

  const urls = new Map<string, string | undefined>();
  const urlOf = (queue: string) => z.url({ error: `The stack has no queue called ${queue}.` }).parse(urls.get(queue));

  for (const [QueueName, { VisibilityTimeout }] of Object.entries(queues)) {
    const Attributes = { VisibilityTimeout: String(VisibilityTimeout) };
    urls.set(QueueName, (await client.send(new CreateQueueCommand({ QueueName, Attributes }))).QueueUrl);
  }
  for (const [name, { RedrivePolicy: redrive }] of Object.entries(queues)) {
    if (!redrive) continue;
    const deadLetters = await client.send(
      new GetQueueAttributesCommand({ QueueUrl: urlOf(redrive.deadLetterTargetArn), AttributeNames: ["QueueArn"] }),
    );
    const RedrivePolicy = JSON.stringify({ ...redrive, deadLetterTargetArn: deadLetters.Attributes?.QueueArn });
    await client.send(new SetQueueAttributesCommand({ QueueUrl: urlOf(name), Attributes: { RedrivePolicy } }));
  }

  return { url, client, urlOf, close: () => app.close() };
}
