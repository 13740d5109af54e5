import type { Counting, Dialect, TableFormat } from "./counting.ts";
import { detectLayout, layoutByNames, lineAt, type ShareNamed } from "./layout.ts";
import { NONE, type Syntax } from "./row-scan.ts";

/** Everything is detected from exactly this much, so that where chunks end cannot change a result. */
export const HEAD_BYTES = 64 * 1024;
const USUAL_DELIMITER: Partial<Record<TableFormat, string>> = { tsv: "\t", psv: "|" };

export interface TableStart {
  readonly syntax: Syntax;
  readonly headerRows: number;
  /** Where the header is: in characters of the head, and as a line. */
  readonly offset: number;
  readonly line: number;
}

/** How to read a delimited table, from its head at one character a unit. Counting and checking both start here. */
export function tableStartOf(
  { format, dialect }: Counting,
  head: string,
  shareNamed?: ShareNamed,
): TableStart | { cause: string } {
  const { delimiter, quote = '"', escape: escaper, comment, skipInitialSpace = false, headerRows = 1 } = dialect ?? {};
  if ([delimiter, quote, escaper, comment].some((mark) => mark !== undefined && !isOneAsciiCharacter(mark))) {
    return { cause: "its dialect has a delimiter or mark that is not one ASCII character" };
  }
  const detected = detectLayout(head, { stated: delimiter, usual: USUAL_DELIMITER[format] ?? "," });
  const layout = shareNamed && !statesItsTop(dialect) ? layoutByNames(head, detected, delimiter, shareNamed) : detected;
  if ("cause" in layout) return layout;
  const offset = statesItsTop(dialect) ? 0 : layout.offset;
  const syntax = {
    delimiter: layout.delimiter.charCodeAt(0),
    quote: quote.charCodeAt(0),
    escape: escaper?.charCodeAt(0) ?? NONE,
    comment: comment?.charCodeAt(0) ?? NONE,
    skipInitialSpace,
    ...(dialect?.countsEmptyRows && { countsEmptyRows: true }),
  };
  return { syntax, headerRows, offset, line: lineAt(head, offset) };
}

function isOneAsciiCharacter(mark: string): boolean {
  return mark.length === 1 && mark.charCodeAt(0) < 0x80;
}

/** No title is looked for where the dialect says what stands above the records, or quotes in its own way. */
function statesItsTop(dialect: Dialect | undefined): boolean {
  return (dialect?.headerRows ?? dialect?.comment ?? dialect?.quote ?? dialect?.escape) !== undefined;
}
