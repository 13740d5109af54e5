import { tableFormatOf } from "../../table/counting.ts";
import { createUnpacker, type Packing, packingOf } from "../../table/packed/unpacker.ts";
import { isParquet, readFooter } from "../../table/parquet-footer.ts";
import type { TableSpec } from "../table-spec.ts";
import type { TextReader } from "./lines.ts";
import {
  type CheckedTable,
  CONTROLS_NEED_LINES,
  hasControls,
  startTableCheck,
  type TableCheck,
} from "./table-check.ts";
import { createTextTableReader } from "./text-table.ts";

const SIGNATURE_BYTES = 5;

export interface RangedFile {
  readonly size: number;
  /** Up to but not including `end`, from the same version of the file. Only Parquet needs it. */
  readRange(start: number, end: number): AsyncIterable<Uint8Array>;
}

/** Await each call before the next. */
export interface FileReader {
  update(chunk: Uint8Array): void | Promise<void>;
  finish(): Promise<CheckedTable>;
}

/** Checks a file's rows, as text, packed text or Parquet, whichever its first bytes show it to be. */
export function createFileReader(spec: TableSpec, file: RangedFile, startCheck = startTableCheck): FileReader {
  let start = Buffer.alloc(0);
  let reader: FileReader | undefined;

  async function begin(): Promise<FileReader> {
    const packing = packingOf(start);
    if (packing) reader = packedReader(spec, packing, startCheck(spec));
    else
      reader = isParquet(start)
        ? { update() {}, finish: () => checkParquet(spec, file, startCheck) }
        : plainReader(spec, startCheck(spec));
    await reader.update(start);
    return reader;
  }

  return {
    async update(chunk) {
      if (reader) return reader.update(chunk);
      const wanted = SIGNATURE_BYTES - start.length;
      start = Buffer.concat([start, chunk.subarray(0, wanted)]);
      if (start.length === SIGNATURE_BYTES) await (await begin()).update(chunk.subarray(wanted));
    },
    finish: async () => (reader ?? (await begin())).finish(),
  };
}

function plainReader(spec: TableSpec, check: TableCheck): FileReader {
  const text = createTextTableReader(spec, check);
  return {
    update: (chunk) => text.update(chunk),
    async finish() {
      text.finish();
      return check.finish();
    },
  };
}

function packedReader(spec: TableSpec, packing: Packing, check: TableCheck): FileReader {
  let text: TextReader = createTextTableReader(spec, check);
  const unpacker = createUnpacker(packing, (name) => {
    if (name && spec.format === "unnamed")
      text = createTextTableReader({ ...spec, format: tableFormatOf(name) }, check);
    return (chunk) => {
      text.update(chunk);
      return !check.hasStopped();
    };
  });
  return {
    update: unpacker.update,
    async finish() {
      const fault = await unpacker.finish();
      if (fault) check.stop(fault);
      else text.finish();
      return check.finish();
    },
  };
}

async function checkParquet(
  spec: TableSpec,
  file: RangedFile,
  startCheck: typeof startTableCheck,
): Promise<CheckedTable> {
  const read = (range: { start: number; end: number }) => readWhole(file, range.start, range.end);
  const metadata = hasControls(spec) ? { uncountable: CONTROLS_NEED_LINES } : await readFooter(file.size, read);
  if ("uncountable" in metadata) {
    const check = startCheck(spec);
    check.stop(metadata);
    return check.finish();
  }
  // The decoders take a while to load, and most files do not need them.
  const { readParquet, specForParquet } = await import("./parquet/parquet.ts");
  const check = startCheck(specForParquet(spec, metadata));
  await readParquet({ size: file.size, metadata, read }, spec, check.sink);
  return check.finish();
}

async function readWhole(file: RangedFile, start: number, end: number): Promise<Buffer> {
  const bytes = Buffer.alloc(end - start);
  if (start === end) return bytes;
  let length = 0;
  for await (const chunk of file.readRange(start, end)) {
    bytes.set(chunk, length);
    length += chunk.length;
  }
  if (length < bytes.length) throw new Error(`A read of bytes ${start} to ${end} ended after ${length} of them.`);
  return bytes;
}
