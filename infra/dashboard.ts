import { AlarmStatusWidget, Dashboard, GraphWidget, type IAlarm, type Metric, Stats } from "aws-cdk-lib/aws-cloudwatch";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import type { Construct } from "constructs";
import { QUEUE_NAMES, type QueueName } from "../shared/messaging/messenger.ts";
import { gateMetric, type Watched } from "./watched.ts";

const FULL_WIDTH = 24;

const graph = (title: string, left: Metric[], right: Metric[] = []) =>
  new GraphWidget({ title, left, right, width: FULL_WIDTH / 3, leftYAxis: { min: 0 }, rightYAxis: { min: 0 } });

/** From the top: is anything wrong, what went through, what waits, and what fails. */
export function dashboard(scope: Construct, id: string, watched: Watched, alarms: IAlarm[]): Dashboard {
  const { queues, functions, reviewApi } = watched;
  const own = (...names: Parameters<typeof gateMetric>[1][]) => names.map((name) => gateMetric(scope, name));
  const perQueue = (metric: (name: QueueName) => Metric) => QUEUE_NAMES.map((label) => metric(label).with({ label }));
  const perFunction = (metric: (lambda: IFunction) => Metric) =>
    functions.all.map((lambda) => metric(lambda).with({ label: lambda.node.id.toLowerCase() }));

  const waiting = perQueue((name) => queues[name].metricApproximateNumberOfMessagesVisible());
  const ages = perQueue((name) => queues[name].metricApproximateAgeOfOldestMessage());
  const deadLetters = perQueue((name) => queues.deadLettersOf(name).metricApproximateNumberOfMessagesVisible());
  const errors = perFunction((lambda) => lambda.metricErrors());
  const durations = perFunction((lambda) => lambda.metricDuration({ statistic: Stats.MAXIMUM }));
  const { refetchWorkflow } = functions;

  return new Dashboard(scope, id, {
    widgets: [
      [new AlarmStatusWidget({ title: "Alarms", alarms, width: FULL_WIDTH, height: 4 })],
      [
        graph("Deliveries", own("DeliveriesReleased", "DeliveriesQuarantined", "IncidentsEscalated")),
        graph("Measured", own("FilesMeasured"), own("BytesMeasured")),
        graph("Re-fetch", [
          ...own("RefetchAttempts"),
          refetchWorkflow.metricFailed(),
          refetchWorkflow.metricTimedOut(),
        ]),
      ],
      [
        graph("Messages waiting", waiting),
        graph("Age of the oldest message", ages),
        graph("Dead letters", deadLetters),
      ],
      [
        graph("Faults", [...own("MessagesFailed", "Stuck"), reviewApi.serverErrors, ...errors]),
        graph("Longest invocation", durations),
        graph("Sweep", own("Sweeps", "UnseenObjects"), [gateMetric(scope, "LapDuration", Stats.MAXIMUM)]),
      ],
    ],
  });
}
