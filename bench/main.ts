import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { benchRows } from "./rows.ts";

const USAGE = "Usage: npm run bench -- rows [--rounds 5] [--rows 3000000] [--slice 100000]";

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: "string", default: "5" },
    rows: { type: "string", default: "3000000" },
    slice: { type: "string", default: "100000" },
  },
});
const sizes = { rounds: Number(values.rounds), rows: Number(values.rows), slice: Number(values.slice) };

if (positionals.join() !== "rows" || !Object.values(sizes).every((size) => Number.isInteger(size) && size > 0)) {
  console.error(USAGE);
  process.exit(2);
}

const folder = mkdtempSync(path.join(tmpdir(), "smartrun-bench-"));
try {
  benchRows(folder, sizes);
} finally {
  rmSync(folder, { recursive: true });
}
