import { Unzip, UnzipInflate, zipSync } from "fflate";
import readWorkbook, { type Sheet } from "read-excel-file/universal";
import { MalformedError } from "../document.ts";
import { type Columns, claimColumns } from "./header.ts";
import { findLayout } from "./layout.ts";
import { MAX_CELLS } from "./rows.ts";

const MAX_UNPACKED_MIB = 64;
const MAX_PARTS = 1000;
/** Deflate shrinks at most about a thousandfold, so one step passes the limit by 16 MiB at most. */
const STEP_BYTES = 16 * 1024;
const MAX_ROWS = 2_000_000;
const ZIP = Buffer.from("PK\x03\x04", "latin1");
const COMPOUND_FILE = Buffer.from("d0cf11e0a1b11ae1", "hex");
const ADDRESS = /\sr\s*=\s*["']([^"'<]*)["']/g;
const SAVE_AGAIN = "save it as .xlsx or CSV";

export function isWorkbook(content: Buffer): boolean {
  return [ZIP, COMPOUND_FILE].some((start) => content.subarray(0, start.length).equals(start));
}

/** The one sheet that lists files, as CSV with a line for each of its rows. */
export async function workbookText(content: Buffer, stated: Columns): Promise<string> {
  if (content[0] === COMPOUND_FILE[0]) throw new MalformedError(`it is an .xls file, or has a password; ${SAVE_AGAIN}`);
  const sheets = await readSheets(content);
  let characters = 0;
  const texts = sheets.map(({ data }) => {
    // Many cells can share one long string, so the text may be far larger than the file.
    for (const row of data) for (const cell of row) characters += typeof cell === "string" ? cell.length : 0;
    if (characters > MAX_UNPACKED_MIB * 2 ** 20) throw tooLarge();
    return data.map((row) => row.map(csvCell).join(",")).join("\n");
  });
  const listing = texts.filter((text) => claimColumns(findLayout(text, stated)?.columns ?? []) > 0);
  if (listing.length > 1) throw new MalformedError(`${listing.length} of its sheets list files; put them on one`);
  return listing[0] ?? texts[0] ?? "";
}

async function readSheets(content: Buffer): Promise<Sheet<string>[]> {
  try {
    // The library has no limits of its own, so it gets only parts that were unpacked and measured here.
    const parts = unpack(content);
    checkGrids(parts.values());
    const checked = zipSync(Object.fromEntries([...parts].map(([name, xml]) => [name, Buffer.from(xml)])), {
      level: 0,
    });
    return await readWorkbook(new Blob([checked]), { parseNumber: (number) => String(Number(number)) });
  } catch (error) {
    if (error instanceof MalformedError) throw error;
    // All of this works on bytes in memory, so whatever the libraries throw is about the content.
    throw new MalformedError(`it is a zip file, but no Excel workbook that can be read; ${SAVE_AGAIN}`);
  }
}

function unpack(content: Buffer): Map<string, string> {
  const parts = new Map<string, string>();
  let [bytes, started] = [0, 0];
  const archive = new Unzip((part) => {
    if (!/\.(xml|rels)$/.test(part.name)) return;
    if (++started > MAX_PARTS) throw new MalformedError("it has more than 1,000 parts");
    const chunks: Uint8Array[] = [];
    part.ondata = (error, chunk, isLast) => {
      if (error) throw error;
      bytes += chunk.length;
      if (bytes > MAX_UNPACKED_MIB * 2 ** 20) throw tooLarge();
      chunks.push(chunk);
      // The library would give a cell such as #REF! as an empty one, and its claim would go unchecked.
      if (isLast) parts.set(part.name, Buffer.concat(chunks).toString().replaceAll(' t="e"', ' t="str"'));
    };
    part.start();
  });
  archive.register(UnzipInflate);
  for (let at = 0; at < content.length; at += STEP_BYTES) {
    archive.push(content.subarray(at, at + STEP_BYTES), at + STEP_BYTES >= content.length);
  }
  return parts;
}

/** A sheet is read as a full grid, so one far cell in a small file would take gigabytes. */
function checkGrids(parts: Iterable<string>): void {
  let [allRows, cells] = [0, 0];
  for (const xml of parts) {
    if (!xml.includes("sheetData")) continue;
    let [rows, columns] = [0, 1];
    for (const [, address = ""] of xml.matchAll(ADDRESS)) {
      const { letters = "", row } = /^(?<letters>[A-Z]{0,3})(?<row>\d{1,7})$/.exec(address)?.groups ?? {};
      rows = Math.max(rows, Number(row ?? Number.POSITIVE_INFINITY));
      columns = Math.max(
        columns,
        [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0),
      );
    }
    allRows += rows;
    cells += rows * columns;
  }
  if (cells > MAX_CELLS || allRows > MAX_ROWS) {
    throw new MalformedError("its sheets span more than 10,000,000 cells or 2,000,000 rows; save the list as CSV");
  }
}

function csvCell(value: unknown): string {
  const text = value instanceof Date ? (value.toJSON() ?? "") : String(value ?? "");
  return text === "" ? "" : `"${text.replaceAll('"', '""').replace(/[\r\n]+/g, " ")}"`;
}

function tooLarge(): MalformedError {
  return new MalformedError(`it unpacks to more than ${MAX_UNPACKED_MIB} MiB; save the list as CSV`);
}
