import type { Io } from "../io.ts";
import { printable } from "../terminal-text.ts";

/** YAML or JSON whose invisible characters are all in comments or double quotes, where an escape means the same. */
export function printDocument(text: string, io: Io): void {
  io.out(text.trimEnd().split("\n").map(printable).join("\n"));
}
