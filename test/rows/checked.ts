import { createChecker } from "../../shared/rows/checker.ts";
import { createDelimitedReader } from "../../shared/rows/delimited.ts";
import { cellsOf } from "../../shared/rows/failure-log.ts";

export function specOf(more = {}) {
  return { format: "csv", fields: [], missingValues: [""], uniqueKeys: [], keptKeys: [], comparisons: [], ...more };
}

/** Wipes each chunk once it is read, as a pass that reuses its memory would. */
function feed(reader, content, borders) {
  const bytes = Buffer.from(content);
  let start = 0;
  for (const end of [...borders, bytes.length]) {
    const chunk = Buffer.from(bytes.subarray(start, end));
    reader.update(chunk);
    chunk.fill(0);
    start = end;
  }
  reader.finish();
}

export function checked(content, more = {}, limits = undefined) {
  const checker = createChecker(specOf(more), limits);
  feed(createDelimitedReader(specOf(more), checker), content, []);
  return checker.finish();
}

/** All that the reader tells its sink. */
export function readTable(content, more = {}, borders = []) {
  const table = { columns: undefined, rows: [], lines: [], malformed: [], unreadable: [] };
  const sink = {
    columns(names) {
      table.columns = names;
    },
    row(row) {
      table.rows.push(cellsOf(row));
      table.lines.push(row.line);
    },
    malformed: (line, cause) => table.malformed.push({ line, cause }),
    unreadable: (cause) => table.unreadable.push(cause),
  };
  feed(createDelimitedReader(specOf(more), sink), content, borders);
  return table;
}

/** A table of one field, `v`, beside a column that keeps a row with an empty cell from being an empty row. */
export function checkedCells(field, cells, more = {}) {
  const text = `v,other\n${cells.map((cell) => `"${cell.replaceAll('"', '""')}",x\n`).join("")}`;
  return checked(text, { fields: [{ name: "v", type: "string", ...field }], dialect: { headerRows: 1 }, ...more });
}

export const linesOf = ({ failures }) =>
  failures.map(({ check, column, samples }) => [check, column, samples.map(({ line }) => line)]);
