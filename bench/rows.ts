import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { type Table, writeTable } from "./rows-table.ts";
import { frictionless, opensslThenDuckdb, QUERIES, smartrun, type Tool } from "./rows-tools.ts";
import { describeMachine, median, needProgram, type Timing, withSpread } from "./timing.ts";

/** Few enough that a run on them is all start-up, and enough for every planted fault. */
const START_UP_ROWS = 100;

interface Entrant {
  readonly name: string;
  readonly tool: Tool;
  readonly table: Table;
  readonly timings: Timing[];
}

/** Times SHA-256 and row checks by each tool in turn, round after round, and holds all to the same answers. */
export function benchRows(folder: string, sizes: { rounds: number; rows: number; slice: number }): void {
  const tools = { rejects: opensslThenDuckdb(QUERIES.rejects), casts: opensslThenDuckdb(QUERIES.casts) };
  const validate = frictionless();
  const whole = writeTable(path.join(folder, "whole"), sizes.rows);
  const slice = writeTable(path.join(folder, "slice"), Math.min(sizes.slice, sizes.rows));
  const tiny = writeTable(path.join(folder, "tiny"), START_UP_ROWS);

  const enter = (name: string, tool: Tool, table: Table): Entrant => ({ name, tool, table, timings: [] });
  const ours = enter("smartrun verify", smartrun(), whole);
  const pairs = [
    enter("openssl, then DuckDB with typed columns and store_rejects", tools.rejects, whole),
    enter("openssl, then DuckDB with TRY_CAST", tools.casts, whole),
  ];
  const [onSlice, startUp] = [enter("Frictionless", validate, slice), enter("Frictionless", validate, tiny)];
  const entrants = [
    ours,
    ...pairs,
    enter("smartrun verify, with a primary key as well", smartrun({ primaryKey: ["result_id"] }), whole),
    enter("smartrun verify", smartrun(), tiny),
    onSlice,
    startUp,
  ];

  for (let round = 0; round < sizes.rounds; round++) {
    console.error(`Round ${round + 1} of ${sizes.rounds}`);
    for (const entrant of round % 2 === 0 ? entrants : entrants.toReversed()) run(entrant);
  }

  const cpuOf = ({ timings }: Entrant) => median(timings.map(({ cpuSeconds }) => cpuSeconds));
  const scaled = cpuOf(startUp) + ((cpuOf(onSlice) - cpuOf(startUp)) * whole.rows) / slice.rows;
  const faults = Object.values(whole.faults).reduce((sum, count) => sum + count, 0);
  const isScaled = slice.rows < whole.rows;
  console.log(`${describeMachine()}.
${versionOf("openssl", "version")}; DuckDB ${versionOf("duckdb", "--version")}; Frictionless ${versionOf("frictionless", "--version")}.
${whole.rows.toLocaleString("en")} rows, ${(whole.bytes / 1e6).toFixed(0)} MB. Median of ${sizes.rounds} rounds (least to most).

| tool | rows | CPU seconds | wall seconds |
|---|--:|--:|--:|
${entrants.map(tableRow).join("\n")}

Every run gave the right SHA-256 and row count, and found the ${faults} planted faults in their columns.
By CPU time, the quicker DuckDB pair takes ${(Math.min(...pairs.map(cpuOf)) / cpuOf(ours)).toFixed(2)} times as long as Smartrun.
Frictionless takes ${(scaled / cpuOf(ours)).toFixed(0)} times as long: ${scaled.toFixed(0)} s${isScaled ? ", scaled up from its slice with start-up counted once" : ""}.`);
}

function run({ name, tool, table, timings }: Entrant): void {
  const { wallSeconds, cpuSeconds, rows, sha256, faults } = tool(table);
  assert.deepEqual(
    { name, rows, sha256, faults },
    { name, rows: table.rows, sha256: table.sha256, faults: table.faults },
  );
  timings.push({ wallSeconds, cpuSeconds });
}

function tableRow({ name, table, timings }: Entrant): string {
  const cpu = withSpread(timings.map(({ cpuSeconds }) => cpuSeconds));
  const wall = withSpread(timings.map(({ wallSeconds }) => wallSeconds));
  return `| ${name} | ${table.rows.toLocaleString("en")} | ${cpu} | ${wall} |`;
}

function versionOf(program: string, flag: string): string {
  const said = execFileSync(needProgram(program), [flag], { encoding: "utf8" });
  return /^(\w+ )?v?[\d.]+/.exec(said)?.[0] ?? said.trim();
}
