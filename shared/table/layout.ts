/** Where a delimited table starts, and what parts its cells. */
export interface Layout {
  readonly delimiter: string;
  /** Of the header: past a `sep=` line and any title. */
  readonly offset: number;
}

interface Row {
  readonly offset: number;
  readonly cells: readonly string[];
  readonly followsEmptyRow: boolean;
}

/** The head of a table as one delimiter splits it. */
interface Reading {
  readonly delimiter: string;
  readonly rows: readonly Row[];
  /** The commonest number of cells, rows of one cell aside. */
  readonly width: number;
  /** Rows of that width, less the rows of another width below the first of them. */
  readonly score: number;
}

const DELIMITERS = [",", ";", "\t", "|"];
const SAMPLE_ROWS = 40;
const SEP_LINE = /^"?sep=([^\r\n])"?[,;\t| ]*(?:\r\n?|\n|$)/i;
const NUMBER_OR_DATE = /^[-+]?[.,]?\d[\d.,:/ TZ+-]*$/;

export function detectLayout(head: string, delimiters: { stated: string | undefined; usual: string }): Layout {
  const sepLine = SEP_LINE.exec(head);
  const start = sepLine?.[0].length ?? 0;
  const stated = delimiters.stated ?? sepLine?.[1];
  let best = read(head, start, stated ?? delimiters.usual);
  if (stated === undefined) {
    for (const delimiter of DELIMITERS) {
      if (delimiter === delimiters.usual || !head.includes(delimiter)) continue;
      const other = read(head, start, delimiter);
      if (isBetter(other, best)) best = other;
    }
  }
  const header = headerBelowTitle(best) ?? headerOfNumbers(best);
  return { delimiter: best.delimiter, offset: header?.offset ?? start };
}

/** How many of a table's fields these cells name, as a share of them all. */
export type ShareNamed = (cells: readonly string[]) => number;

/** Corrects a layout whose header does not name most of the fields, where another early row does. */
export function layoutByNames(
  head: string,
  detected: Layout,
  stated: string | undefined,
  shareNamed: ShareNamed,
): Layout | { cause: string } {
  const isHeader = ({ cells }: Row) => shareNamed(cells) > 0.5;
  if (firstRows(head, detected.offset, detected.delimiter).slice(0, 1).some(isHeader)) return detected;
  const isSettled = stated !== undefined || SEP_LINE.test(head);
  for (const delimiter of new Set([detected.delimiter, ...(isSettled ? [] : DELIMITERS)])) {
    const rows = firstRows(head, 0, delimiter);
    const index = rows.findIndex(isHeader);
    const header = rows[index];
    if (!header) continue;
    const above = rows.slice(0, index).filter(({ offset }) => offset >= detected.offset);
    if (!above.some((row) => couldBeData(row, header))) return { delimiter, offset: header.offset };
    const place = `its header is on line ${lineAt(head, header.offset)}, below what could be data`;
    return { cause: `${place} (if that is a title, state dialect.headerRows: ${index + 1})` };
  }
  return detected;
}

export function lineAt(head: string, offset: number): number {
  return head.slice(0, offset).split(/\r\n?|\n/).length;
}

/** A record may have empty cells too, so a row that is mostly filled needs some sign of being a title. */
function couldBeData({ cells }: Row, header: Row): boolean {
  const width = header.cells.filter(Boolean).length;
  const filled = cells.filter(Boolean).length;
  if (filled >= width) return true;
  if (filled <= width / 2) return false;
  const [first = ""] = cells;
  const isSentence = cells.length < width && first.includes(" ");
  return NUMBER_OR_DATE.test(first) || !(header.followsEmptyRow || first.endsWith(":") || isSentence);
}

function isBetter(one: Reading, other: Reading): boolean {
  if (one.score !== other.score && Math.max(one.score, other.score) > 0) return one.score > other.score;
  return (one.rows[0]?.cells.length ?? 0) > (other.rows[0]?.cells.length ?? 0);
}

function read(head: string, start: number, delimiter: string): Reading {
  const rows = firstRows(head, start, delimiter);
  const widths = rows.map(({ cells }) => cells.length);
  const tally = new Map<number, number>();
  for (const width of widths) if (width > 1) tally.set(width, (tally.get(width) ?? 0) + 1);
  const [commonest] = [...tally].sort(([widthA, countA], [widthB, countB]) => countB - countA || widthB - widthA);
  if (!commonest) return { delimiter, rows, width: 1, score: 0 };
  const [width, count] = commonest;
  const misfits = widths.length - widths.indexOf(width) - count;
  return { delimiter, rows, width, score: count - misfits };
}

/** The first rows that are not empty, with their cells trimmed. */
function firstRows(head: string, start: number, delimiter: string): Row[] {
  const separator = `\\x${delimiter.charCodeAt(0).toString(16).padStart(2, "0")}`;
  const cell = new RegExp(`(?:"((?:[^"]|"")*)"?)?([^${separator}\\r\\n]*)(${separator}|\\r\\n?|\\n|$)`, "y");
  const rows: Row[] = [];
  let followsEmptyRow = false;
  cell.lastIndex = start;
  while (cell.lastIndex < head.length && rows.length < SAMPLE_ROWS) {
    const offset = cell.lastIndex;
    const cells: string[] = [];
    for (let match = cell.exec(head); match; match = match[3] === delimiter ? cell.exec(head) : null) {
      cells.push(`${match[1] ?? ""}${match[2]}`.trim());
    }
    const isEmpty = cells.every((text) => text === "");
    if (!isEmpty) rows.push({ offset, cells, followsEmptyRow });
    followsEmptyRow = isEmpty;
  }
  return rows;
}

/**
 * A title is rows with far fewer filled cells than the table has columns. A header with unnamed columns and the top
 * of a one-column table look the same, so the row below must also look like the header of a table.
 */
function headerBelowTitle({ rows, width, score }: Reading): Row | undefined {
  const isSparse = ({ cells }: Row) => cells[0] !== "" && cells.filter(Boolean).length <= width / 2;
  const isNarrow = ({ cells }: Row) => cells.length < width;
  const firstWide = rows.findIndex((row) => !isSparse(row) && !isNarrow(row));
  const index = rows[firstWide]?.followsEmptyRow ? firstWide : rows.findIndex((row) => !isSparse(row));
  const header = rows[index];
  if (score <= 0 || index < 1 || !header || isNarrow(header)) return undefined;

  const numbers = header.cells.map((text) => NUMBER_OR_DATE.test(text));
  const title = rows.slice(0, index);
  if (!numbers.includes(true) && (header.followsEmptyRow || !title.some(isNarrow))) return header;
  // Years may name columns, though hardly the first.
  const isSetOff = header.followsEmptyRow || (title.every(isNarrow) && score >= Math.max(2, index));
  return isSetOff && title.every(isSparse) && !numbers[0] ? header : undefined;
}

/** One column shows its header only as a word between an empty row and a run of numbers. */
function headerOfNumbers({ rows }: Reading): Row | undefined {
  const isNumber = ({ cells }: Row) => cells.length === 1 && NUMBER_OR_DATE.test(cells[0] ?? "");
  const first = rows.findIndex(isNumber);
  const header = rows[first - 1];
  return header?.followsEmptyRow && !rows[first]?.followsEmptyRow && rows.slice(first).every(isNumber)
    ? header
    : undefined;
}
