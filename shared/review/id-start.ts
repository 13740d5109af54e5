const START_OF_ID = /^[0-9a-f]{4,20}-?$/;

/** An id is a hash, and the ledger could find one by its start only with a scan. Undefined for any other text. */
export function adviceOnIdStart(text: string): string | undefined {
  if (!START_OF_ID.test(text)) return undefined;
  return `${text} is only the start of an id. The whole id is needed, with its revision, as in 3f9a1c0b7d2e4f6a8b5c-1.`;
}
