import { createInterface } from "node:readline";
import picocolors from "picocolors";
import { NO_PROGRESS } from "../shared/verify/progress.ts";
import type { Io } from "./io.ts";
import { printableJson } from "./terminal-text.ts";

function wantsColor(isTerminal: boolean): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  if (FORCE_COLOR) return FORCE_COLOR !== "0" && FORCE_COLOR !== "false";
  return isTerminal && TERM !== "dumb";
}

function lineWriter(stream: NodeJS.WriteStream): (text: string) => void {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    // A reader such as `head` has seen enough. The command goes on, so that its exit status still holds.
    if (error.code !== "EPIPE") throw error;
  });
  return (text) => {
    if (stream.writable) stream.write(`${text}\n`);
  };
}

async function confirm(question: string): Promise<boolean> {
  if (!(process.stdin.isTTY && process.stderr.isTTY)) return false;
  const lines = createInterface({ input: process.stdin, output: process.stderr, prompt: `${question} [y/N] ` });
  lines.prompt();
  try {
    for await (const line of lines) return /^y(es)?$/i.test(line.trim());
    return false;
  } finally {
    lines.close();
  }
}

const withProgress: Io["withProgress"] = async (label, work) => {
  if (!process.stderr.isTTY || process.env.TERM === "dumb") return work(NO_PROGRESS);
  const { progressBar } = await import("./progress-bar.ts");
  const bar = progressBar(label, process.stderr);
  return work(bar).finally(bar.clear);
};

/** Sets the exit status and never exits, since exiting would cut short what a slow pipe has yet to take. */
export function processIo(): Io {
  const isTerminal = process.stdout.isTTY === true;
  const out = lineWriter(process.stdout);
  return {
    out,
    err: lineWriter(process.stderr),
    json: (value) => out(printableJson(value)),
    confirm,
    withProgress,
    colors: picocolors.createColors(wantsColor(isTerminal)),
    isTerminal,
    setExitCode(code) {
      process.exitCode = code;
    },
  };
}
