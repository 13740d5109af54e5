/** The embedded gate cannot start, for a reason that the user can put right. */
export class StartError extends Error {
  override readonly name = "StartError";
}

/** Looks through the causes too: LevelDB wraps its errors. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  if (!(error instanceof Error)) return false;
  return ("code" in error && codes.some((code) => code === error.code)) || hasCode(error.cause, ...codes);
}
