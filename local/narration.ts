import type { Colors } from "picocolors/types.js";
import { printable } from "../cli/terminal-text.ts";
import type { LogFields, LogLevel, Telemetry } from "../shared/telemetry/telemetry.ts";

/** Tells a person what the gate logs: a line for each thing that happens to a delivery, and for each fault. */
export function narration(print: (line: string) => void, colors: Colors): Telemetry {
  return {
    log(level, message, fields = {}) {
      if (level === "debug") return;
      if (level === "info" && fields.summary === undefined) return;
      const time = new Date().toTimeString().slice(0, 8);
      const what = message.replace(/^(delivery|file) /, "");
      const parts = [colors.dim(time), colors[colorOf(level, what)](what.padEnd(11)), ...particulars(fields)];
      print(parts.join("  "));
    },
    // Metrics are for CloudWatch. Here the lines above say the same.
    count() {},
  };
}

function colorOf(level: LogLevel, what: string): "red" | "yellow" | "green" | "cyan" {
  if (level === "error" || what === "quarantined") return "red";
  if (level === "warn") return "yellow";
  return what === "released" ? "green" : "cyan";
}

function particulars({ manifest, key, folder, source, queue, summary, error }: LogFields): string[] {
  return [manifest ?? key ?? folder ?? source ?? queue, summary ?? error]
    .filter((part) => part !== undefined && part !== null)
    .map((part) => printable(String(part)));
}
