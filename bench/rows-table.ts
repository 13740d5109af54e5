import { createHash } from "node:crypto";
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";

export const TABLE = "results.csv";
export const PATIENT = "[A-Z0-9]{10}";
export const WARD = "[A-Z]{2}-[0-9]{3}";
export const TESTS = ["GLUCOSE", "HBA1C", "SODIUM", "POTASSIUM", "LDL", "TSH"];
export const STATUSES = ["final", "preliminary", "corrected"];

export const SCHEMA = {
  fields: [
    { name: "result_id", type: "integer", constraints: { required: true, minimum: 1 } },
    { name: "patient_id", type: "string", constraints: { required: true, pattern: PATIENT } },
    { name: "taken_on", type: "date" },
    { name: "test", type: "string", constraints: { enum: TESTS } },
    { name: "value", type: "number", constraints: { minimum: 0, maximum: 1000 } },
    { name: "age", type: "integer", constraints: { minimum: 0, maximum: 120 } },
    { name: "ward", type: "string", constraints: { pattern: WARD } },
    { name: "status", type: "string", constraints: { enum: STATUSES } },
  ],
};

/** One for each column, in their order. Column n gets n of them, each in a row of its own. */
const BAD_CELLS = ["x17", "short", "2023-02-29", "COFFEE", "1000.01", "121", "ICU", "draft"];
const ROWS_A_WRITE = 20_000;

/** Faults by column. */
export type Faults = Record<string, number>;

export interface Table {
  readonly folder: string;
  readonly rows: number;
  readonly bytes: number;
  readonly sha256: string;
  readonly faults: Faults;
}

/** Writes the same table every time, and its SHA256SUMS. */
export function writeTable(folder: string, rows: number): Table {
  const planted = BAD_CELLS.flatMap((_, column) => Array.from({ length: column + 1 }, () => column));
  const columnByRow = new Map(planted.map((column, nth) => [Math.ceil((rows * (nth + 1)) / planted.length), column]));
  const names = SCHEMA.fields.map(({ name }) => name);
  const nextCells = cellMaker();
  const hash = createHash("sha256");
  const faults: Faults = {};
  let bytes = 0;
  let text = `${names.join(",")}\n`;

  mkdirSync(folder);
  for (let row = 1; row <= rows; row++) {
    const cells = nextCells(row);
    const column = columnByRow.get(row);
    if (column !== undefined) {
      const name = names[column] ?? "";
      cells[column] = BAD_CELLS[column] ?? "";
      faults[name] = (faults[name] ?? 0) + 1;
    }
    text += `${cells.join(",")}\n`;
    if (row % ROWS_A_WRITE !== 0 && row < rows) continue;
    appendFileSync(path.join(folder, TABLE), text);
    hash.update(text);
    bytes += text.length;
    text = "";
  }
  const sha256 = hash.digest("hex");
  writeFileSync(path.join(folder, "SHA256SUMS"), `${sha256}  ${TABLE}\n`);
  return { folder, rows, bytes, sha256, faults };
}

function cellMaker(): (row: number) => string[] {
  let seed = 1;
  const below = (limit: number) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % limit;
  };
  const oneOf = (choices: ArrayLike<string>) => choices[below(choices.length)] ?? "";
  const code = (length: number) =>
    below(36 ** length)
      .toString(36)
      .toUpperCase()
      .padStart(length, "0");
  const letter = () => oneOf("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  const days = Array.from({ length: 3650 }, (_, day) => new Date(Date.UTC(2016, 0, day)).toISOString().slice(0, 10));
  return (row) => [
    String(row),
    code(5) + code(5),
    oneOf(days),
    oneOf(TESTS),
    (below(100_000) / 100).toFixed(2),
    String(below(100)),
    `${letter()}${letter()}-${100 + below(900)}`,
    oneOf(STATUSES),
  ];
}
