import { printable } from "../terminal-text.ts";

/** An argument of a command that we suggest, quoted so that it is safe to paste. */
export function shellWord(text: string): string {
  return /^[\w./:@+-]+$/.test(text) ? text : `'${printable(text).replaceAll("'", "'\\''")}'`;
}
