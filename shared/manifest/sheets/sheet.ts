import { CsvError, type Options, parse } from "csv-parse/sync";
import { MalformedError } from "../document.ts";
import { looksLikeDigest } from "../lists/stated-digest.ts";
import { type Column, type Columns, claimColumns, readHeader } from "./header.ts";

export const MAX_CELLS = 10_000_000;
const MAX_ROWS = 1_100_000;
const MAX_ROWS_TO_HEADER = 50;
const OPENING_CHARACTERS = 64 * 1024;
const DELIMITERS = [",", ";", "\t", "|"];
const SEPARATOR_LINE = /^"?sep=(?<delimiter>[^\n"])"?[,;\t]*\n/i;

export interface Row {
  readonly line: number;
  readonly cells: readonly string[];
}

export interface Layout {
  readonly delimiter: string;
  readonly columns: readonly Column[];
  /** 0 where there is no header. */
  readonly headerLine: number;
}

/** Finds the delimiter and the header together: the pair that names the most claims. */
export function findLayout(text: string, stated: Columns): Layout | undefined {
  const opening = text.slice(0, OPENING_CHARACTERS);
  const declared = SEPARATOR_LINE.exec(opening)?.groups?.delimiter;
  const layouts = (declared ? [declared] : DELIMITERS).flatMap((delimiter) => {
    const rows: Row[] = [];
    // The opening may end inside a quote. Reading the whole reports any fault that is real.
    scan(opening, delimiter, (row) => rows.push(row) < MAX_ROWS_TO_HEADER);
    const headed = rows.flatMap(({ line, cells }) => {
      const columns = readHeader(cells, stated);
      return columns ? [{ delimiter, columns, headerLine: line }] : [];
    });
    const claiming = headed.find(({ columns }) => claimColumns(columns) > 0);
    return claiming ?? headerless(rows, delimiter) ?? headed[0] ?? [];
  });
  const rank = ({ columns }: Layout) => claimColumns(columns) * 1000 + Math.min(columns.length, 999);
  return layouts.sort((a, b) => rank(b) - rank(a))[0];
}

/** A name and a digest need no headings. A further number would, as it could be a size or a count. */
function headerless(rows: readonly Row[], delimiter: string): Layout | undefined {
  const cells = rows.find((row) => !SEPARATOR_LINE.test(`${row.cells.join(delimiter)}\n`))?.cells ?? [];
  const digestAt = cells.findIndex(looksLikeDigest);
  // A digest, a tab and a name are a checksum list; so are a digest, spaces and a name with a comma in it.
  const isList = (delimiter === "\t" && digestAt === 0) || cells.some((cell) => /[0-9a-f]{32}\s/i.test(cell));
  if (cells.length !== 2 || cells.filter(looksLikeDigest).length !== 1 || isList) return undefined;
  const columns = cells.map((_, index): Column => {
    return index === digestAt ? { index, heading: "digest", role: "digest" } : { index, heading: "path", role: "path" };
  });
  return { delimiter, columns, headerLine: 0 };
}

/** The rows that have something in them. */
export function readRows(text: string, delimiter: string): Row[] {
  if (occursOver(MAX_CELLS, text, delimiter)) throw new MalformedError("it has more than 10,000,000 cells");
  if (occursOver(MAX_ROWS, text, "\n")) throw new MalformedError("it has more than 1,100,000 lines");
  const rows: Row[] = [];
  const fault = scan(text, delimiter, (row) => rows.push(row) > 0);
  if (fault) throw fault;
  return SEPARATOR_LINE.test(text) ? rows.filter(({ line }) => line > 1) : rows;
}

function scan(text: string, delimiter: string, take: (row: Row) => boolean): MalformedError | undefined {
  let line = 1;
  let isWanted = true;
  const options: Options = {
    delimiter,
    record_delimiter: "\n",
    relax_column_count: true,
    relax_quotes: true,
    trim: true,
    on_record(record: string[], { lines }) {
      const cells = record.map(plainCell);
      if (isWanted && cells.some((cell) => cell !== "")) isWanted = take({ line, cells });
      line = lines + 1;
      return null;
    },
  };
  try {
    parse(text, options);
    return undefined;
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const isOpen = error.code === "CSV_QUOTE_NOT_CLOSED";
    return new MalformedError(isOpen ? "a quote is never closed" : "text follows a closing quote", { line });
  }
}

/** Exports write `="007"` to keep a spreadsheet from taking text for a number. Control-Z ends some Windows files. */
function plainCell(cell: string): string {
  return cell === "\x1a" ? "" : (/^="(.*)"$/s.exec(cell)?.[1] ?? cell).trim();
}

function occursOver(limit: number, text: string, character: string): boolean {
  let count = 0;
  for (let at = text.indexOf(character); at !== -1; at = text.indexOf(character, at + 1)) {
    if (++count > limit) return true;
  }
  return false;
}
