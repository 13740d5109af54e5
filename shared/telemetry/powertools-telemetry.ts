import { Logger } from "@aws-lambda-powertools/logger";
import { Metrics } from "@aws-lambda-powertools/metrics";
import { errorFields, METRIC_NAMESPACE, METRICS, metricDimensions, type Telemetry } from "./telemetry.ts";

export interface LambdaTelemetry extends Telemetry {
  /** Runs one invocation: each log entry gets its request id, and its metrics are written however it ends. */
  during<Result>(requestId: string, invocation: () => Promise<Result>): Promise<Result>;
}

/** JSON lines on stdout: log entries, and metrics in CloudWatch's embedded format, which need no call or permission. */
export function powertoolsTelemetry(stackName: string): LambdaTelemetry {
  const logger = new Logger();
  const metrics = new Metrics({ namespace: METRIC_NAMESPACE });
  // Powertools adds the service's name, which would split each metric by function.
  metrics.clearDefaultDimensions();
  metrics.setDefaultDimensions(metricDimensions(stackName));

  return {
    log(level, message, fields = {}) {
      logger[level](message, fields);
    },
    count(metric, value) {
      metrics.addMetric(metric, METRICS[metric], value);
    },
    async during(requestId, invocation) {
      logger.appendKeys({ requestId });
      try {
        return await invocation();
      } catch (error) {
        logger.error("invocation failed", errorFields(error));
        throw error;
      } finally {
        if (metrics.hasStoredMetrics()) metrics.publishStoredMetrics();
        logger.resetKeys();
      }
    },
  };
}
