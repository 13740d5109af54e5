import type { FileMetaData } from "hyparquet";
import type { Count, Uncountable } from "./counting.ts";
import { isModestThrift } from "./thrift-bounds.ts";

const MAX_FOOTER_MIB = 16;
/** The footer's length, and the closing mark. */
const TRAILER_BYTES = 8;
const MAX_TAIL_BYTES = MAX_FOOTER_MIB * 2 ** 20 + TRAILER_BYTES;
const DAMAGED = { uncountable: "its Parquet footer is damaged" };

/** Plain JSON, with the file's last bytes in base64. */
export interface FooterState {
  readonly size: number;
  readonly tail: string;
}

export interface FooterCounter {
  update(chunk: Uint8Array): void;
  save(): FooterState;
  finish(): Promise<Count>;
}

/** Keeps the end of a Parquet file as it goes by. Given the file's size, it keeps nothing before that end. */
export function createFooterCounter(expectedSize = 0, saved?: FooterState): FooterCounter {
  let size = saved?.size ?? 0;
  const tail = saved ? [Buffer.from(saved.tail, "base64")] : [];
  let tailBytes = tail[0]?.length ?? 0;
  return {
    update(chunk) {
      size += chunk.length;
      if (size <= expectedSize - MAX_TAIL_BYTES) return;
      const kept = Buffer.from(chunk.subarray(-MAX_TAIL_BYTES));
      tail.push(kept);
      tailBytes += kept.length;
      while (tailBytes - (tail[0]?.length ?? 0) >= MAX_TAIL_BYTES) tailBytes -= tail.shift()?.length ?? 0;
    },
    save: () => ({ size, tail: Buffer.concat(tail).toString("base64") }),
    finish: () => countFromFooter(Buffer.concat(tail), size),
  };
}

/** A page header and a footer both begin with this byte, which sets Parquet apart from a column named PAR1. */
export function isParquet(head: Uint8Array): boolean {
  return Buffer.from(head.subarray(0, 5)).toString("latin1") === "PAR1\x15";
}

async function countFromFooter(tail: Buffer, size: number): Promise<Count> {
  const footer = await parseFooter(tail, size);
  return "uncountable" in footer ? footer : { records: Number(footer.num_rows) };
}

/** Reads the footer by two ranges, each up to but not including `end`. */
export async function readFooter(
  size: number,
  read: (range: { start: number; end: number }) => Promise<Buffer>,
): Promise<FileMetaData | Uncountable> {
  const last = (length: number) => read({ start: Math.max(0, size - length), end: size });
  const trailer = await last(TRAILER_BYTES);
  const length = trailer.length < TRAILER_BYTES ? 0 : trailer.readUInt32LE(0);
  return parseFooter(length + TRAILER_BYTES > MAX_TAIL_BYTES ? trailer : await last(length + TRAILER_BYTES), size);
}

async function parseFooter(tail: Buffer, size: number): Promise<FileMetaData | Uncountable> {
  if (tail.length < TRAILER_BYTES || tail.toString("latin1", tail.length - 4) !== "PAR1") {
    return { uncountable: "it ends before its Parquet footer does", endsEarly: true };
  }
  const length = tail.readUInt32LE(tail.length - TRAILER_BYTES) + TRAILER_BYTES;
  if (length > size - 4) return DAMAGED;
  if (length > MAX_TAIL_BYTES) return { uncountable: `its Parquet footer is larger than ${MAX_FOOTER_MIB} MiB` };
  const footer = new Uint8Array(tail.subarray(-length));
  if (footer.length < length || !isModestThrift(footer.subarray(0, -TRAILER_BYTES))) return DAMAGED;

  const { parquetMetadata } = await import("hyparquet");
  try {
    const metadata = parquetMetadata(footer.buffer, { geoparquet: false });
    const { num_rows: rows, row_groups: groups } = metadata;
    const dataEnd = size - length;
    const isSound =
      metadata.schema.every(({ name }) => typeof name === "string") &&
      rows >= 0n &&
      rows <= Number.MAX_SAFE_INTEGER &&
      rows === groups.reduce((sum, group) => sum + group.num_rows, 0n) &&
      groups.every(({ columns }) => columns.every((column) => (column.meta_data?.data_page_offset ?? 0n) <= dataEnd));
    return isSound ? metadata : DAMAGED;
  } catch {
    // All that it reads is in memory, so whatever it throws is about these bytes.
    return DAMAGED;
  }
}
