/** The file's own bytes stop the reading. The message is a clause on the file, with no cell value in it. */
export class UnreadableError extends Error {}

/** Runs a decoder on bytes that are all in memory, so that whatever it throws is about those bytes. */
export function decoding<T>(subject: string, decode: () => T): T {
  try {
    return decode();
  } catch (error) {
    if (error instanceof UnreadableError) throw error;
    throw new UnreadableError(`${subject} is damaged, or is stored in a way that cannot be read`, { cause: error });
  }
}
