import { crc32, deflateRawSync } from "node:zlib";

/** Little-endian fields, each as its width in bytes and its value. */
export function fields(...pairs) {
  return Buffer.concat(
    pairs.map(([width, value]) => {
      const bytes = Buffer.alloc(8);
      bytes.writeBigUInt64LE(BigInt(value));
      return bytes.subarray(0, width);
    }),
  );
}

/** `streamed` puts each file's sums after its data, as a writer to a pipe does. */
export function zipOf(files, { stored = false, streamed = false, flags = 0 } = {}) {
  const [entries, directory] = [[], []];
  for (const [path, text] of Object.entries(files)) {
    const [name, content] = [Buffer.from(path), Buffer.from(text)];
    const data = stored ? content : deflateRawSync(content);
    const sums = fields([4, crc32(content)], [4, data.length], [4, content.length]);
    const kind = fields([2, 20], [2, flags | (streamed ? 8 : 0)], [2, stored ? 0 : 8], [4, 0]);
    const lengths = fields([2, name.length], [2, 0]);
    const offset = fields([2, 0], [8, 0], [4, Buffer.concat(entries).length]);
    entries.push(fields([4, 0x04034b50]), kind, streamed ? Buffer.alloc(12) : sums, lengths, name, data);
    if (streamed) entries.push(fields([4, 0x08074b50]), sums);
    directory.push(Buffer.concat([fields([4, 0x02014b50], [2, 20]), kind, sums, lengths, offset, name]));
  }
  const [front, back] = [Buffer.concat(entries), Buffer.concat(directory)];
  const counts = fields([2, directory.length], [2, directory.length], [4, back.length], [4, front.length], [2, 0]);
  return Buffer.concat([front, back, fields([4, 0x06054b50], [4, 0]), counts]);
}

/** A zstd frame of blocks that are not compressed: each is text, or a byte to be repeated 131,072 times. */
export function zstdOf(blocks, windowLog = 17) {
  const framed = blocks.map((block, index) => {
    const isLast = Number(index === blocks.length - 1);
    return typeof block === "number"
      ? fields([3, ((2 ** 17) << 3) | 2 | isLast], [1, block])
      : Buffer.concat([fields([3, (Buffer.byteLength(block) << 3) | isLast]), Buffer.from(block)]);
  });
  return Buffer.concat([fields([4, 0xfd2fb528], [1, 0], [1, (windowLog - 10) << 3]), ...framed]);
}

export function parquetOf(footer) {
  return Buffer.concat([Buffer.from("PAR1\x15\0"), footer, fields([4, footer.length]), Buffer.from("PAR1")]);
}

/** A footer with no column and one row group, for up to 63 rows. */
export function footerOf(rows, rowsInGroup = rows) {
  const schema = [0x19, 0x1c, 0x48, 1, 0x72, 0];
  const groups = [0x19, 0x1c, 0x19, 0x0c, 0x16, 0, 0x16, rowsInGroup * 2, 0];
  return Buffer.from([0x15, 2, ...schema, 0x16, rows * 2, ...groups, 0]);
}
