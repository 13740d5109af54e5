import { assembleColumn } from "hyparquet/src/assemble.js";
import { getTreePath, isFlatColumn } from "hyparquet/src/schema.js";
import type { AsyncPages, ColumnDecoder, ColumnMetaData, RowGroup, SchemaTree } from "hyparquet/src/types.js";
import { decodePages, type Page, pagesOf } from "./pages.ts";
import { UnreadableError } from "./unreadable.ts";
import { asStored, parsersFor } from "./values.ts";

const MAX_GROUP_MIB = 256;
const MAX_DECODED_MIB = 256;
const MAX_DECODED_MILLIONS = 20;
const SMALLER = "write it with smaller row groups";

export interface ByteRange {
  readonly start: number;
  readonly end: number;
}

/** A column's values for some rows in a row; null where there is none. */
export type Batches = Iterator<ArrayLike<unknown>, undefined>;

/** One leaf of the schema, in one row group. */
interface Chunk {
  readonly decoder: ColumnDecoder;
  readonly pages: readonly Page[];
}

export function rangeOfGroup({ columns }: RowGroup, fileSize: number): ByteRange {
  const ranges = columns.map(({ meta_data }) => rangeOfChunk(meta_data));
  const start = ranges.reduce((least, range) => Math.min(least, range.start), fileSize);
  const end = ranges.reduce((most, range) => Math.max(most, range.end), start);
  if (!(start >= 0 && end <= fileSize)) throw new RangeError("A row group lies outside the file.");
  if (end - start > MAX_GROUP_MIB * 2 ** 20) {
    throw new UnreadableError(`it has a row group of more than ${MAX_GROUP_MIB} MiB; ${SMALLER}`);
  }
  return { start, end };
}

function rangeOfChunk(column: ColumnMetaData | undefined): ByteRange {
  if (!column) throw new TypeError("A column is encrypted.");
  const start = Number(column.dictionary_page_offset || column.data_page_offset);
  return { start, end: start + Number(column.total_compressed_size) };
}

/** The batches of each top-level column. `bytes` are the group's, from `offset` in the file. */
export function columnsOfGroup(group: RowGroup, schema: SchemaTree, bytes: Uint8Array, offset: number): Batches[] {
  const chunks = group.columns.flatMap(({ meta_data: column }): Chunk[] => {
    if (!column) return [];
    const { start, end } = rangeOfChunk(column);
    return [{ decoder: decoderFor(column, schema), pages: pagesOf(bytes.subarray(start - offset, end - offset)) }];
  });
  if (heldAtOnce(chunks, ({ header }) => header.uncompressed_page_size) > MAX_DECODED_MIB * 2 ** 20) {
    throw new UnreadableError(`the pages that make up a row unpack to more than ${MAX_DECODED_MIB} MiB; ${SMALLER}`);
  }
  if (heldAtOnce(chunks, ({ values }) => values) > MAX_DECODED_MILLIONS * 1e6) {
    throw new UnreadableError(
      `the pages that make up a row hold more than ${MAX_DECODED_MILLIONS} million values; ${SMALLER}`,
    );
  }
  return schema.children.map((column) => {
    const leaves = chunks.filter(({ decoder }) => decoder.schemaPath[1] === column);
    const [first] = leaves;
    if (!first) throw new RangeError("A row group lacks a column.");
    return isFlatColumn(first.decoder.schemaPath)
      ? flatBatches(first)
      : nestedBatches(column, leaves, Number(group.num_rows));
  });
}

function decoderFor({ path_in_schema: pathInSchema, type, codec }: ColumnMetaData, schema: SchemaTree): ColumnDecoder {
  const schemaPath = getTreePath(schema, pathInSchema);
  const { element } = schemaPath.at(-1) ?? schema;
  const decoded = isFlatColumn(schemaPath) ? asStored(element) : element;
  return { pathInSchema, type, codec, schemaPath, element: decoded, parsers: parsersFor(element), utf8: false };
}

/** A flat column needs its dictionary and one page at a time; a nested one needs all its pages. */
function heldAtOnce(chunks: readonly Chunk[], sizeOf: (page: Page) => number): number {
  let held = 0;
  for (const { decoder, pages } of chunks) {
    let largest = 0;
    for (const page of pages) {
      if (page.header.type === "DICTIONARY_PAGE" || !isFlatColumn(decoder.schemaPath)) held += sizeOf(page);
      else largest = Math.max(largest, sizeOf(page));
    }
    held += largest;
  }
  return held;
}

function* flatBatches({ pages, decoder }: Chunk): Batches {
  for (const { data } of decodePages(pages, decoder)) {
    if (!data?.length) continue;
    if (Array.isArray(data) && data.includes(undefined)) throw new RangeError("A value is not in its dictionary.");
    yield data;
  }
}

function* nestedBatches(column: SchemaTree, leaves: readonly Chunk[], rows: number): Batches {
  const decoded = new Map<string, AsyncPages>();
  for (const { pages, decoder } of leaves) {
    const results = [...decodePages(pages, decoder)];
    const repetitionLevels = Buffer.concat(results.map((page) => Uint8Array.from(page.repetitionLevels ?? [])));
    const definitionLevels = Buffer.concat(results.map((page) => Uint8Array.from(page.definitionLevels ?? [])));
    const data = results.map((page) => page.data ?? []);
    // A row starts at each repetition level of zero.
    const numRows = repetitionLevels.length
      ? repetitionLevels.reduce((count, level) => count + Number(level === 0), 0)
      : definitionLevels.length || data.reduce((count, { length }) => count + length, 0);
    if (numRows !== rows) throw new RangeError("A column has another number of rows than its group.");
    decoded.set(decoder.pathInSchema.join("."), { skipped: 0, data, numRows, repetitionLevels, definitionLevels });
  }
  yield assembleColumn(column, decoded, parsersFor(column.element), 0, rows);
}
