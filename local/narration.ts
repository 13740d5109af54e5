import type { Colors } from "picocolors/types.js";
import { printable } from "../cli/terminal-text.ts";
import type { LogFields, LogLevel, Telemetry } from "../shared/telemetry/telemetry.ts";
import { UnlistedFolders } from "./unlisted-folders.ts";

/** Tells a person what the gate logs: a line for each thing that happens to a delivery, and for each fault. */
export function narration(print: (line: string) => void, colors: Colors): Telemetry {
  function tell(level: LogLevel, what: string, fields: LogFields): void {
    const time = new Date().toTimeString().slice(0, 8);
    print([colors.dim(time), colors[colorOf(level, what)](what.padEnd(11)), ...particulars(fields)].join("  "));
  }
  const unlisted = new UnlistedFolders((folder, summary) => tell("info", "waiting", { folder, summary }));

  return {
    log(level, message, fields = {}) {
      if (message === "file unlisted") return unlisted.noteFile(fields);
      if (message.startsWith("delivery ") || message === "manifest ignored") unlisted.noteDelivery(fields);
      if (level === "debug") return;
      if (level === "info" && fields.summary === undefined) return;
      tell(level, message.replace(/^(delivery|file|manifest) /, ""), fields);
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
