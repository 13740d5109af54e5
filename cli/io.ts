import type { Colors } from "picocolors/types.js";
import type { Progress } from "../shared/verify/progress.ts";

/** All that a command may do to its process. Text that came from outside goes through `printable` first. */
export interface Io {
  /** A line of the result, on stdout. */
  out(text: string): void;
  /** A line of progress or complaint, on stderr. */
  err(text: string): void;
  /** The one JSON document of a `--json` run, on stdout. */
  json(value: unknown): void;
  /** Asks a yes-or-no question on stderr. Where no terminal can answer, that is no. */
  confirm(question: string): Promise<boolean>;
  /** Shows a bar on stderr while `work` runs, if that is a terminal. */
  withProgress<Result>(label: string, work: (progress: Progress) => Promise<Result>): Promise<Result>;
  readonly colors: Colors;
  /** Whether stdout is a terminal. */
  readonly isTerminal: boolean;
  /** 0: passed or done. 1: the data failed. 2: no verdict, a refused act or wrong usage. */
  setExitCode(code: 0 | 1 | 2): void;
}

/** Something that the user can put right. Its message names the cause and the next step, and is all that is shown. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}
