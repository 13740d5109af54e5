import { brotliDecompressSync, crc32, gunzipSync } from "node:zlib";
import { parquetHeader, readPage } from "hyparquet/src/column.js";
import { convert } from "hyparquet/src/convert.js";
import { decompressPage } from "hyparquet/src/datapage.js";
import { getMaxDefinitionLevel, getMaxRepetitionLevel } from "hyparquet/src/schema.js";
import { readVarInt } from "hyparquet/src/thrift.js";
import type { ColumnDecoder, Compressors, DecodedArray, PageHeader, PageResult } from "hyparquet/src/types.js";
import { decompressLz4, decompressLz4Raw, decompressZstd } from "hyparquet-compressors";
import { isModestThrift } from "../../../table/thrift-bounds.ts";

/** Snappy is built into hyparquet. Node's own decoders stop at the stated length, and check gzip's CRC. */
const COMPRESSORS: Compressors = {
  GZIP: (input, length) => gunzipSync(input, { maxOutputLength: length + 1 }),
  BROTLI: (input, length) => brotliDecompressSync(input, { maxOutputLength: length + 1 }),
  ZSTD: (input) => decompressZstd(input),
  LZ4: decompressLz4,
  LZ4_RAW: decompressLz4Raw,
};
/** Writers round a bit-packed run up to a block of values. */
const MAX_RUN_PADDING = 1024;

/** A page as it is stored. */
export interface Page {
  readonly header: PageHeader;
  readonly bytes: Uint8Array;
  readonly values: number;
}

/** Reads only the headers, which say what decoding will take. */
export function pagesOf(chunk: Uint8Array): Page[] {
  const pages: Page[] = [];
  const reader = { view: viewOf(chunk), offset: 0 };
  while (reader.offset < chunk.length - 1) {
    if (!isModestThrift(chunk.subarray(reader.offset))) throw new RangeError("A page header does not end.");
    const header = parquetHeader(reader);
    const { num_values: values = -1 } =
      header.data_page_header ?? header.data_page_header_v2 ?? header.dictionary_page_header ?? {};
    const end = reader.offset + header.compressed_page_size;
    const isSound = [values, header.compressed_page_size, header.uncompressed_page_size].every(
      (size) => Number.isInteger(size) && size >= 0,
    );
    if (!isSound || end > chunk.length) throw new RangeError("A page's sizes do not fit.");
    pages.push({ header, bytes: chunk.subarray(reader.offset, end), values });
    reader.offset = end;
  }
  return pages;
}

/** Decodes each data page when it is asked for. */
export function* decodePages(pages: readonly Page[], decoder: ColumnDecoder): Generator<PageResult, undefined> {
  let dictionary: DecodedArray | undefined;
  for (const page of pages) {
    const { crc } = page.header;
    if (crc !== undefined && crc >>> 0 !== crc32(page.bytes)) throw new RangeError("A page fails its checksum.");
    const bytes = unpack(page, decoder);
    checkRuns(page, bytes, decoder);
    const header = { ...page.header, compressed_page_size: bytes.length, uncompressed_page_size: bytes.length };
    const result = readPage(
      { view: viewOf(bytes), offset: 0 },
      header,
      { ...decoder, codec: "UNCOMPRESSED" },
      dictionary,
      0,
    );
    if (header.type !== "DICTIONARY_PAGE") yield result;
    else if (result.data) dictionary = convert(result.data, decoder);
  }
}

/** Gives the page a buffer of its own, so that a damaged length cannot reach into its neighbour. */
function unpack({ header, bytes }: Page, { codec }: ColumnDecoder): Uint8Array {
  const v2 = header.data_page_header_v2;
  const levelBytes = v2 ? v2.repetition_levels_byte_length + v2.definition_levels_byte_length : 0;
  const length = header.uncompressed_page_size - levelBytes;
  if (v2?.is_compressed === false || length === 0) return new Uint8Array(bytes);
  const values = decompressPage(bytes.subarray(levelBytes), length, codec, COMPRESSORS);
  const page = new Uint8Array(levelBytes + length);
  page.set(bytes.subarray(0, levelBytes));
  page.set(values, levelBytes);
  return page;
}

/** hyparquet writes out a run of any length, so one damaged byte could take all memory. */
function checkRuns({ header, values }: Page, bytes: Uint8Array, { type, schemaPath }: ColumnDecoder): void {
  const { data_page_header: v1, data_page_header_v2: v2 } = header;
  const encoding = (v1 ?? v2)?.encoding;
  if (!encoding) return;
  const reader = { view: viewOf(bytes), offset: 0 };

  function skipRuns(bitWidth: number, length: number): void {
    const end = reader.offset + length;
    for (let seen = 0; seen < values && reader.offset < end; ) {
      const run = readVarInt(reader) >>> 0;
      const isPacked = run % 2 === 1;
      const count = (run >>> 1) * (isPacked ? 8 : 1);
      seen += count;
      if (seen > values + MAX_RUN_PADDING) throw new RangeError("A run is longer than its page.");
      reader.offset += isPacked ? (count / 8) * bitWidth : Math.ceil(bitWidth / 8);
    }
    reader.offset = end;
  }

  function prefixedLength(): number {
    reader.offset += 4;
    return reader.view.getUint32(reader.offset - 4, true);
  }

  const levels = [
    { highest: getMaxRepetitionLevel(schemaPath), length: v2?.repetition_levels_byte_length },
    { highest: getMaxDefinitionLevel(schemaPath), length: v2?.definition_levels_byte_length },
  ];
  for (const { highest, length } of levels) {
    if (highest > 0) skipRuns(32 - Math.clz32(highest), length ?? prefixedLength());
    else reader.offset += length ?? 0;
  }
  if (reader.offset === bytes.length || (encoding !== "RLE" && !encoding.endsWith("_DICTIONARY"))) return;
  if (type === "BOOLEAN") skipRuns(1, prefixedLength());
  else skipRuns(reader.view.getUint8(reader.offset++), bytes.length - reader.offset);
}

function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}
