import { MalformedError } from "../document.ts";

export const MAX_CELLS = 10_000_000;
const MAX_COLUMNS = 16_384;
const SEPARATOR_LINE = /^"?sep=(?<delimiter>[^\n"])"?[,;\t]*\n/i;

export interface Row {
  readonly line: number;
  /** Trimmed. */
  readonly cells: readonly string[];
}

export function declaredDelimiter(text: string): string | undefined {
  return SEPARATOR_LINE.exec(text)?.groups?.delimiter;
}

/**
 * The rows of delimited text that have something in them. csv-parse is not used, since it builds an error for each
 * row whose width is not the first row's: under a title, that is every row, and takes most of the time.
 */
export function* rowsOf(text: string, delimiter: string): Generator<Row> {
  let at = SEPARATOR_LINE.exec(text)?.[0].length ?? 0;
  let line = at > 0 ? 2 : 1;
  let allCells = 0;
  while (at < text.length) {
    const start = at;
    const cells: string[] = [];
    do {
      const { value, end } = cellAt(text, at, delimiter, line);
      if (cells.push(plainCell(value)) > MAX_COLUMNS || ++allCells > MAX_CELLS) {
        throw new MalformedError("it has more than 16,384 cells in a row or 10,000,000 in all", { line });
      }
      at = end + 1;
    } while (text[at - 1] === delimiter);
    if (cells.some((cell) => cell !== "")) yield { line, cells };
    for (let index = start; index < at; index++) if (text[index] === "\n") line++;
  }
}

/** A quote means something only where it opens a cell. */
function cellAt(text: string, start: number, delimiter: string, line: number): { value: string; end: number } {
  const endFrom = (from: number) => {
    let end = from;
    while (end < text.length && text[end] !== delimiter && text[end] !== "\n") end++;
    return end;
  };
  let open = start;
  while (text[open] === " " && delimiter !== " ") open++;
  if (text[open] !== '"') {
    const end = endFrom(open);
    return { value: text.slice(open, end), end };
  }

  let close = text.indexOf('"', open + 1);
  while (close !== -1 && text[close + 1] === '"') close = text.indexOf('"', close + 2);
  if (close === -1) throw new MalformedError("a quote is never closed", { line });
  const end = endFrom(close + 1);
  // A title may well be `"Orders" for March`, which spreadsheets show as it stands.
  const isWhole = text.slice(close + 1, end).trim() === "";
  return { value: isWhole ? text.slice(open + 1, close).replaceAll('""', '"') : text.slice(open, end), end };
}

/** Exports write `="007"` to keep a spreadsheet from taking text for a number. Control-Z ends some Windows files. */
function plainCell(value: string): string {
  const cell = value.trim();
  if (cell === "\x1a") return "";
  return cell.startsWith('="') && cell.endsWith('"') ? cell.slice(2, -1) : cell;
}
