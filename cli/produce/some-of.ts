import { printable } from "../terminal-text.ts";

const MAX_NAMED = 5;

/** The first few paths, and how many more there are. */
export function someOf(paths: readonly string[]): string {
  const named = paths.slice(0, MAX_NAMED).map(printable).join(", ");
  return paths.length > MAX_NAMED ? `${named} and ${(paths.length - MAX_NAMED).toLocaleString("en-US")} more` : named;
}
