export type LogLevel = "debug" | "info" | "warn" | "error";

/** Never a cell's value, a secret or a URL's query string. */
export type LogFields = Readonly<Record<string, string | number | boolean | null | undefined>>;

/** Each metric, with its CloudWatch unit. A repeat after a crash counts twice, so none is an audit count. */
export const METRICS = {
  FilesMeasured: "Count",
  BytesMeasured: "Bytes",
  DeliveriesReleased: "Count",
  DeliveriesQuarantined: "Count",
  IncidentsEscalated: "Count",
  RefetchAttempts: "Count",
  /** Files and deliveries that the gate keeps failing to process. */
  Stuck: "Count",
  /** Receives that ended in an error. Each is retried, or becomes a dead letter. */
  MessagesFailed: "Count",
  Sweeps: "Count",
  /** Objects that the sweep saw before their event: it was lost, or is still on its way. */
  UnseenObjects: "Count",
  /** One round of the landing bucket, and so the longest that a lost event stays unnoticed. */
  LapDuration: "Milliseconds",
} as const;
export type Metric = keyof typeof METRICS;

export const METRIC_NAMESPACE = "Smartrun";

/** Never a key or a source: each value of a dimension is a metric of its own, and is paid for. */
export const metricDimensions = (stackName: string) => ({ Stack: stackName });

export interface Telemetry {
  log(level: LogLevel, message: string, fields?: LogFields): void;
  count(metric: Metric, value: number): void;
}

export function errorFields(error: unknown): LogFields {
  if (!(error instanceof Error)) return { error: String(error) };
  return {
    error: String(error),
    stack: error.stack,
    cause: error.cause === undefined ? undefined : String(error.cause),
  };
}
