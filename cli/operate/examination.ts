import { setTimeout as sleep } from "node:timers/promises";
import type { OperatedGate } from "./operated-gate.ts";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;

export interface Examination {
  readonly gate: OperatedGate;
  /** A sweep that is older has gone quiet. */
  readonly sweepQuietMs: number;
  /** How long this check waits for each thing that it needs. */
  timeoutMsOf(check: string): number;
  /** The command line for these words, aimed at the same gate. */
  command(...words: string[]): string;
  report(check: Check): void;
}

export interface Check {
  readonly name: string;
  readonly status: "ok" | "failed" | "skipped";
  readonly message: string;
  readonly nextStep?: string;
}

const messageOf = (error: unknown) => (error instanceof Error && error.message) || String(error);

/** Reports what `observe` saw, or what it threw. Gives whether the check passed. */
export async function check(
  { report }: Examination,
  name: string,
  observe: () => Promise<string>,
  nextStep: string,
): Promise<boolean> {
  const result = await observe().then(
    (message): Check => ({ name, status: "ok", message }),
    (error: unknown): Check => ({ name, status: "failed", message: messageOf(error), nextStep }),
  );
  report(result);
  return result.status === "ok";
}

export function skip({ report }: Examination, names: readonly string[], message: string): void {
  for (const name of names) report({ name, status: "skipped", message });
}

/** Tries until `observe` no longer throws. Once the time is up, its last error is the finding. */
export async function eventually<Seen>(timeoutMs: number, observe: () => Promise<Seen>): Promise<Seen> {
  const deadline = Date.now() + timeoutMs;
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 1.5, LONGEST_PAUSE_MS)) {
    const isLastTry = Date.now() >= deadline;
    try {
      return await observe();
    } catch (cause) {
      if (isLastTry) throw new Error(`After ${timeoutMs / 1000} s: ${messageOf(cause)}`, { cause });
    }
    await sleep(pauseMs);
  }
}
