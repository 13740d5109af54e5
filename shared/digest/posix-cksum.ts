import type { ResumableHasher } from "./hasher.ts";

// The CRC of POSIX `cksum` takes bits highest first and ends with the file's length, so no library's CRC32 gives it.
const POLYNOMIAL = 0x04c11db7;

const TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte << 24;
  for (let bit = 0; bit < 8; bit++) crc = crc < 0 ? (crc << 1) ^ POLYNOMIAL : crc << 1;
  return crc;
});

export function createPosixCksum(): ResumableHasher {
  let crc = 0;
  let size = 0;
  return {
    update(chunk) {
      crc = advance(crc, chunk);
      size += chunk.length;
    },
    digest() {
      for (; size > 0; size = Math.floor(size / 256)) crc = advance(crc, Uint8Array.of(size % 256));
      const digest = Buffer.alloc(4);
      digest.writeInt32BE(~crc);
      crc = 0;
      return digest;
    },
    save() {
      const state = Buffer.alloc(12);
      state.writeInt32BE(crc);
      state.writeDoubleBE(size, 4);
      return state;
    },
    load(state) {
      crc = Buffer.from(state).readInt32BE();
      size = Buffer.from(state).readDoubleBE(4);
    },
  };
}

function advance(start: number, bytes: Uint8Array): number {
  let crc = start;
  for (let at = 0; at < bytes.length; at++) crc = (crc << 8) ^ (TABLE[(crc >>> 24) ^ (bytes[at] ?? 0)] ?? 0);
  return crc;
}
