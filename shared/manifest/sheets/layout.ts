import { MalformedError } from "../document.ts";
import { looksLikeDigest } from "../lists/stated-digest.ts";
import { type Column, type Columns, claimColumns, readHeader } from "./header.ts";
import { declaredDelimiter, type Row, rowsOf } from "./rows.ts";

const MAX_ROWS_TO_HEADER = 50;
const OPENING_CHARACTERS = 64 * 1024;
const DELIMITERS = [",", ";", "\t", "|"];

export interface Layout {
  readonly delimiter: string;
  readonly columns: readonly Column[];
  /** 0 where there is no header. */
  readonly headerLine: number;
}

/** Finds the delimiter and the header together: the pair that names the most claims. */
export function findLayout(text: string, stated: Columns): Layout | undefined {
  const opening = text.slice(0, OPENING_CHARACTERS);
  const declared = declaredDelimiter(opening);
  const layouts = (declared ? [declared] : DELIMITERS).flatMap((delimiter) => {
    const rows = openingRows(opening, delimiter);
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
  const cells = rows[0]?.cells ?? [];
  const digestAt = cells.findIndex(looksLikeDigest);
  // A digest, a tab and a name are a checksum list; so are a digest, spaces and a name with a comma in it.
  const isList = (delimiter === "\t" && digestAt === 0) || cells.some((cell) => /[0-9a-f]{32}\s/i.test(cell));
  if (cells.length !== 2 || cells.filter(looksLikeDigest).length !== 1 || isList) return undefined;
  const columns = cells.map((_, index): Column => {
    return index === digestAt ? { index, heading: "digest", role: "digest" } : { index, heading: "path", role: "path" };
  });
  return { delimiter, columns, headerLine: 0 };
}

function openingRows(opening: string, delimiter: string): Row[] {
  const rows: Row[] = [];
  try {
    for (const row of rowsOf(opening, delimiter)) if (rows.push(row) === MAX_ROWS_TO_HEADER) break;
  } catch (error) {
    // The opening may end inside a quote. Reading the whole reports any fault that is real.
    if (!(error instanceof MalformedError)) throw error;
  }
  return rows;
}
