/** `bytes` is any encoding in which ASCII stands for itself, such as UTF-8 and Windows-1252. */
export type Encoding = "bytes" | "utf-16le" | "utf-16be";

const BYTE_ORDER_MARKS: readonly (readonly [Encoding, readonly number[]])[] = [
  ["bytes", [0xef, 0xbb, 0xbf]],
  ["utf-16le", [0xff, 0xfe]],
  ["utf-16be", [0xfe, 0xff]],
];
const SAMPLE_UNITS = 64;

export function detectEncoding(head: Uint8Array): { encoding: Encoding; markBytes: number } {
  for (const [encoding, mark] of BYTE_ORDER_MARKS) {
    if (mark.every((byte, index) => head[index] === byte)) return { encoding, markBytes: mark.length };
  }
  // With no mark, UTF-16 shows in the zero that goes with each Latin letter.
  const units = Math.min(head.length >> 1, SAMPLE_UNITS);
  let little = 0;
  let big = 0;
  for (let index = 0; index < units * 2; index += 2) {
    if (head[index] !== 0 && head[index + 1] === 0) little++;
    if (head[index] === 0 && head[index + 1] !== 0) big++;
  }
  if (little > units * 0.75) return { encoding: "utf-16le", markBytes: 0 };
  return { encoding: big > units * 0.75 ? "utf-16be" : "bytes", markBytes: 0 };
}

export interface Narrowing {
  readonly encoding: Encoding;
  /** The first half of a UTF-16 unit that a chunk border cut. */
  heldByte: number | null;
}

const NOT_ASCII = 0xff;

/** Gives one byte for each UTF-16 unit. Counting looks only at ASCII, so all else becomes the same byte. */
export function narrow(state: Narrowing, chunk: Uint8Array): Uint8Array {
  if (state.encoding === "bytes") return chunk;
  const bytes = state.heldByte === null ? chunk : Buffer.concat([Uint8Array.of(state.heldByte), chunk]);
  const low = state.encoding === "utf-16le" ? 0 : 1;
  const narrowed = Buffer.allocUnsafe(bytes.length >> 1);
  for (let unit = 0; unit < narrowed.length; unit++) {
    narrowed[unit] = bytes[unit * 2 + 1 - low] === 0 ? (bytes[unit * 2 + low] ?? NOT_ASCII) : NOT_ASCII;
  }
  state.heldByte = bytes.length % 2 === 1 ? (bytes.at(-1) ?? null) : null;
  return narrowed;
}
