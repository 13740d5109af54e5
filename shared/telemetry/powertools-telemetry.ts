import { Logger } from "@aws-lambda-powertools/logger";
import type { Telemetry } from "./telemetry.ts";

/** One JSON line for each entry, which CloudWatch Logs Insights can query by field. */
export function powertoolsTelemetry(): Telemetry {
  const logger = new Logger({ serviceName: "smartrun" });
  return {
    log(level, message, fields = {}) {
      logger[level](message, fields);
    },
  };
}
