import { inParallel } from "../async/in-parallel.ts";
import type { Claim } from "../manifest/claim.ts";
import { measureTables } from "../measure/measure.ts";
import { mergePlans, type Plan, planForClaim, withTable } from "../measure/measurement.ts";
import type { TableResult } from "../rows/table-result.ts";
import type { TableSpec } from "../rows/table-spec.ts";
import type { Observation } from "../rules/judge-file.ts";
import { type TreeFile, UnreadableError } from "./file-tree.ts";
import type { Inventory } from "./inventory.ts";
import { type Progress, totalOf, tracked } from "./progress.ts";

/** A claim, and what its file's rows are to be held to. */
export interface Question {
  readonly claim: Claim;
  readonly spec?: TableSpec;
}

export interface Seen {
  readonly observation: Observation;
  /** By `specKey`. */
  readonly results?: Readonly<Record<string, TableResult>>;
}

interface Task {
  readonly plan: Plan;
  readonly specs: readonly TableSpec[];
}

/** What is at each claimed path. A file is measured once, however many claims it has. */
export async function observe(
  inventory: Inventory,
  questions: readonly Question[],
  progress: Progress,
): Promise<Map<string, Seen>> {
  const seen = new Map<string, Seen>();
  const passes: (Task & { path: string; file: TreeFile })[] = [];
  for (const [path, task] of tasksOf(questions)) {
    try {
      const file = await inventory.file(path);
      if (file) passes.push({ path, file, ...task });
      else seen.set(path, { observation: { kind: "absent" } });
    } catch (error) {
      seen.set(path, unreadable(error));
    }
  }

  progress.begin(totalOf(passes.map(({ file }) => file)));
  await inParallel(passes, inventory.concurrency, async ({ path, file, plan, specs }) => {
    try {
      const { measurement, results } = await measureTables(tracked(file.read(), progress), plan, {
        size: file.size,
        specs,
        readRange: (start, end) => file.read({ start, end }),
      });
      // No report has them, and they would be held for every file until the last is read.
      for (const result of Object.values(results)) result.failingRows = undefined;
      seen.set(path, { observation: { kind: "measured", measurement }, results });
    } catch (error) {
      seen.set(path, unreadable(error));
    }
  });
  return seen;
}

function tasksOf(questions: readonly Question[]): Map<string, Task> {
  const tasks = new Map<string, Task>();
  for (const { claim, spec } of questions) {
    const earlier = tasks.get(claim.path);
    const plan = spec ? withTable(planForClaim(claim), spec) : planForClaim(claim);
    const specs = [...(earlier?.specs ?? []), ...(spec ? [spec] : [])];
    tasks.set(claim.path, { plan: earlier ? mergePlans(earlier.plan, plan) : plan, specs });
  }
  return tasks;
}

function unreadable(error: unknown): Seen {
  if (!(error instanceof UnreadableError)) throw error;
  return { observation: { kind: "unreadable", cause: error.message } };
}
