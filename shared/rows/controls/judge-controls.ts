import { CsvError, parse } from "csv-parse/sync";
import type { TableResult } from "../table-result.ts";
import type { ControlRecord, TableSpec } from "../table-spec.ts";
import type { ControlLine, ControlLines } from "./control-lines.ts";
import { parseDecimal, spellDecimal } from "./decimal.ts";
import type { Total } from "./totals.ts";

type Fault = TableResult["controls"][number];
type StatedTotal = ControlRecord["totals"][number];

/** What a pass saw of a table that it read to the end. */
export interface Tally {
  readonly lines: ControlLines;
  readonly records: number;
  readonly totals: readonly Total[];
}

/** Holds the data to what its header and trailer records state. */
export function judgeControls(spec: TableSpec, tally: Tally): Fault[] {
  return (["header", "trailer"] as const).flatMap((role) => {
    const record = spec[role];
    const line = tally.lines[role];
    if (!record) return [];
    if (!line) return [absent(role, record, tally.lines)];
    const read = (place: StatedTotal["at"]) => textAt(line, place, spec);
    const faults = [
      record.count && judgeCount(read(record.count.at), record.count.includesControls, tally),
      ...record.totals.map((stated) => judgeTotal(read(stated.at), stated, tally)),
    ];
    return faults.flatMap((fault) =>
      fault ? [{ ...fault, cause: `the ${role} record ${fault.cause}`, line: line.number }] : [],
    );
  });
}

function absent(role: "header" | "trailer", { startsWith }: ControlRecord, { earlyTrailer }: ControlLines): Fault {
  const record = `a ${role} record that starts with ${JSON.stringify(startsWith)}`;
  if (role === "header") return { cause: `its first line is not ${record}` };
  if (earlyTrailer === undefined) return { cause: `its last line is not ${record}, so the file may be cut short` };
  return {
    cause: `records follow ${record}, so the file may have been added to or cut short`,
    line: earlyTrailer,
  };
}

function judgeCount(text: string, includesControls: boolean, { records, lines }: Tally): Fault | undefined {
  const digits = /^\+?(\d{1,30}|\d{1,3}(?:[,.' ]\d{3}){1,9})$/.exec(text)?.[1]?.replace(/\D/g, "");
  if (digits === undefined) return { cause: "has no whole number where its record count should be" };
  const controls = [lines.header, lines.trailer].filter(Boolean).length;
  const expected = String(BigInt(digits));
  const actual = String(includesControls ? records + controls : records);
  if (expected === actual) return undefined;
  const fitsOtherWay = expected === String(includesControls ? records : records + controls);
  const hint = fitsOtherWay ? ` (it would hold if control records were ${includesControls ? "not " : ""}counted)` : "";
  return { cause: `states another number of records than the file has${hint}`, expected, actual };
}

function judgeTotal(text: string, { column, impliedDecimals }: StatedTotal, { totals }: Tally): Fault | undefined {
  const total = totals.find((candidate) => candidate.column === column);
  if (!total || total.cell < 0)
    return { column, cause: `states a total of ${column}, and the file has no such column` };
  const stated = parseDecimal(text, total.notation, impliedDecimals);
  if (!stated) return { column, cause: `has no number where its total of ${column} should be` };
  if (total.badLine !== undefined) {
    return { column, cause: `states a total of ${column}, and line ${total.badLine} has no number to add to it` };
  }
  const scale = Math.max(stated.scale, total.sum.scale);
  const expected = spellDecimal(stated, scale);
  const actual = spellDecimal(total.sum, scale);
  if (expected === actual) return undefined;
  return { column, cause: `states another total of ${column} than the records add up to`, expected, actual };
}

function textAt({ text }: ControlLine, place: StatedTotal["at"], spec: TableSpec): string {
  if ("cell" in place) return cellsOf(text, spec)[place.cell - 1]?.trim() ?? "";
  const from = place.start - 1;
  return [...text]
    .slice(from, from + place.width)
    .join("")
    .trim();
}

/** Its first cell is a short mark, so the first delimiter in a control record is the one that it uses. */
function cellsOf(text: string, { dialect }: TableSpec): string[] {
  const delimiter = dialect?.delimiter ?? /[,;\t|]/.exec(text)?.[0] ?? ",";
  const quote = dialect?.quote ?? '"';
  try {
    return parse(text.replace("\x1a", ""), { delimiter, quote, escape: quote, relax_quotes: true })[0] ?? [];
  } catch (error) {
    if (error instanceof CsvError) return [];
    throw error;
  }
}
