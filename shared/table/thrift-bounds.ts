// Types of Thrift's compact protocol, in which a Parquet footer is written.
const FALSE = 2;
const BYTE = 3;
const I64 = 6;
const DOUBLE = 7;
const BINARY = 8;
const LIST = 9;
const STRUCT = 12;

const MAX_DEPTH = 32;
const MAX_VARINT_BYTES = 10;
/** What takes memory when it is decoded. A real footer at the limit on size has about half as many. */
const MAX_OBJECTS = 3_000_000;

/**
 * Whether the bytes start with a struct that can be decoded in modest time and memory. hyparquet sets no bounds: a
 * number that never ends takes it quadratic time, and each zero in a list becomes an object.
 */
export function isModestThrift(bytes: Uint8Array): boolean {
  let at = 0;
  let objects = 0;

  function varint(): number {
    let value = 0;
    for (let index = 0; index < MAX_VARINT_BYTES && at < bytes.length; index++) {
      const byte = bytes[at++] ?? 0;
      value += (byte & 0x7f) * 128 ** index;
      if (byte < 0x80) return value;
    }
    return Number.POSITIVE_INFINITY;
  }

  function skip(count: number): boolean {
    at += count;
    return at <= bytes.length;
  }

  function value(type: number, depth: number): boolean {
    if (type === BYTE || type === DOUBLE) return skip(type === BYTE ? 1 : 8);
    if (type > BYTE && type <= I64) return Number.isFinite(varint());
    if (++objects > MAX_OBJECTS || depth > MAX_DEPTH) return false;
    if (type === BINARY) return skip(varint());
    if (type === LIST) return list(depth + 1);
    return type === STRUCT && struct(depth + 1);
  }

  function list(depth: number): boolean {
    const header = bytes[at++] ?? 0;
    const length = header >> 4 === 15 ? varint() : header >> 4;
    const type = Math.max(header & 15, BYTE);
    for (let index = 0; index < length; index++) if (!value(type, depth)) return false;
    return true;
  }

  function struct(depth: number): boolean {
    for (let header = bytes[at++]; header !== undefined; header = bytes[at++]) {
      if ((header & 15) === 0) return true;
      if (header >> 4 === 0 && varint() > 0xffff) return false;
      if ((header & 15) > FALSE && !value(header & 15, depth)) return false;
    }
    return false;
  }

  return struct(0);
}
