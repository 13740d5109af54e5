export type LogLevel = "info" | "warn" | "error";

/** Never a cell's value, a secret or a URL's query string. */
export type LogFields = Readonly<Record<string, string | number | boolean | null | undefined>>;

export interface Telemetry {
  log(level: LogLevel, message: string, fields?: LogFields): void;
}
