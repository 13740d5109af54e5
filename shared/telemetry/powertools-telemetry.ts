import { Logger } from "@aws-lambda-powertools/logger";
import { Metrics } from "@aws-lambda-powertools/metrics";
import { METRICS, type Telemetry } from "./telemetry.ts";

/** One JSON line for each entry, which CloudWatch Logs Insights can query by field. */
export function powertoolsTelemetry(): Telemetry {
  const logger = new Logger({ serviceName: "smartrun" });
  const metrics = new Metrics({ namespace: "Smartrun", singleMetric: true });
  return {
    log(level, message, fields = {}) {
      logger[level](message, fields);
    },
    count(metric, value) {
      metrics.addMetric(metric, METRICS[metric], value);
    },
  };
}
