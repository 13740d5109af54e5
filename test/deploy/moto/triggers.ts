import { CloudFormation } from "@aws-sdk/client-cloudformation";
import { Lambda } from "@aws-sdk/client-lambda";
import { SQS } from "@aws-sdk/client-sqs";
import { Background } from "../../../local/background.ts";
import { deliverBatch } from "../../../local/stand-ins/event-source.ts";
import type { Defer } from "../../e2e/target.ts";
import { invoke } from "../invoke.ts";

const SCHEDULE_PAUSE_MS = 2000;
const STOP_GRACE_MS = 30_000;

/**
 * Does for the deployed event sources and schedules what Lambda and EventBridge would, but with no long waits.
 * An invocation that fails as a whole fails the suite, when it ends.
 */
export async function startTriggers(defer: Defer, connection, StackName: string): Promise<void> {
  const lambda = new Lambda(connection);
  const sqs = new SQS({ ...connection, useQueueUrlAsEndpoint: false });
  const faults = [];
  const background = new Background({
    log: (_, message, { error }) => faults.push(`${message}: ${error}`),
    count() {},
  });
  defer(async () => {
    await background.stop(STOP_GRACE_MS);
    if (faults.length > 0) throw new Error(faults.join("\n"));
  });

  const { EventSourceMappings } = await lambda.listEventSourceMappings({});
  for (const { EventSourceArn, FunctionArn, BatchSize: batchSize } of EventSourceMappings) {
    const { QueueUrl } = await sqs.getQueueUrl({ QueueName: EventSourceArn.split(":").at(-1) });
    async function consume(batch) {
      const response = await invoke(lambda, FunctionArn, batch);
      for (const { itemIdentifier } of response.batchItemFailures) {
        const { receiptHandle } = batch.Records.find(({ messageId }) => messageId === itemIdentifier);
        await sqs.changeMessageVisibility({ QueueUrl, ReceiptHandle: receiptHandle, VisibilityTimeout: 1 });
      }
      return response;
    }
    background.repeat(FunctionArn, 0, () =>
      deliverBatch({ client: sqs, queueUrl: QueueUrl, batchSize, stopping: background.stopping, invoke: consume }),
    );
  }

  for (const name of await scheduledFunctions(new CloudFormation(connection), StackName)) {
    background.repeat(name, SCHEDULE_PAUSE_MS, () => invoke(lambda, name, {}));
  }
}

async function scheduledFunctions(cloudFormation: CloudFormation, StackName: string): Promise<string[]> {
  const { TemplateBody } = await cloudFormation.getTemplate({ StackName });
  const { StackResources } = await cloudFormation.describeStackResources({ StackName });
  const scheduled = Object.values(JSON.parse(TemplateBody).Resources)
    .filter(({ Type, Properties }) => Type === "AWS::Events::Rule" && Properties.ScheduleExpression)
    .flatMap(({ Properties }) => Properties.Targets.map(({ Arn }) => Arn["Fn::GetAtt"][0]));
  return StackResources.filter(({ LogicalResourceId }) => scheduled.includes(LogicalResourceId)).map(
    ({ PhysicalResourceId }) => PhysicalResourceId,
  );
}
