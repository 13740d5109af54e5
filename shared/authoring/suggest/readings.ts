import { cellTypeOf } from "../../rows/cells/cell-type.ts";
import { DATES_BY_ORDER, PLAIN_DATES } from "../../rows/cells/times.ts";
import type { ReadValue } from "../../rows/cells/value.ts";
import type { Field } from "../../rows/table-spec.ts";

export type Spelling = Pick<Field, "type" | "format" | "decimalChar" | "groupChar" | "trueValues" | "falseValues">;

/** One way to read a column, with the checker's own reader for it. */
export interface Reading {
  readonly spelling: Spelling;
  readonly read: ReadValue;
}

const DATES = [...DATES_BY_ORDER.dmy, ...DATES_BY_ORDER.mdy, ...PLAIN_DATES.filter((format) => format !== "%Y%m%d")];
const CLOCKS = ["%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

/** Of those that fit a column, the first is suggested. */
const SPELLINGS: readonly Spelling[] = [
  { type: "integer" },
  { type: "number" },
  { type: "number", groupChar: "," },
  { type: "number", decimalChar: "," },
  { type: "number", decimalChar: ",", groupChar: "." },
  { type: "boolean" },
  { type: "boolean", trueValues: ["yes", "Yes", "YES", "Y"], falseValues: ["no", "No", "NO", "N"] },
  ...(["date", "datetime", "time", "yearmonth", "duration", "object", "array"] as const).map((type) => ({ type })),
  ...DATES.filter((format) => format !== "%Y-%m-%d").map((format): Spelling => ({ type: "date", format })),
  ...DATES.flatMap((date) => CLOCKS.map((clock): Spelling => ({ type: "datetime", format: `${date} ${clock}` }))),
  ...CLOCKS.slice(1).map((format): Spelling => ({ type: "time", format })),
  ...["email", "uuid"].map((format): Spelling => ({ type: "string", format })),
];

export const READINGS: readonly Reading[] = SPELLINGS.flatMap((spelling) => {
  const { read } = cellTypeOf({ name: "", ...spelling });
  return read ? [{ spelling, read }] : [];
});

export function isNumeric({ type }: Spelling): boolean {
  return type === "integer" || type === "number";
}
