import { inParallel } from "../async/in-parallel.ts";
import type { Claim } from "../manifest/claim.ts";
import { measure } from "../measure/measure.ts";
import { mergePlans, type Plan, planForClaim } from "../measure/measurement.ts";
import type { Observation } from "../rules/judge-file.ts";
import { type TreeFile, UnreadableError } from "./file-tree.ts";
import type { Inventory } from "./inventory.ts";
import { type Progress, totalOf, tracked } from "./progress.ts";

/** What is at each claimed path. A file is measured once, however many claims it has. */
export async function observe(
  inventory: Inventory,
  claims: readonly Claim[],
  progress: Progress,
): Promise<Map<string, Observation>> {
  const observations = new Map<string, Observation>();
  const passes: { path: string; file: TreeFile; plan: Plan }[] = [];
  for (const [path, plan] of plansOf(claims)) {
    try {
      const file = await inventory.file(path);
      if (file) passes.push({ path, file, plan });
      else observations.set(path, { kind: "absent" });
    } catch (error) {
      observations.set(path, unreadable(error));
    }
  }

  progress.begin(totalOf(passes.map(({ file }) => file)));
  await inParallel(passes, inventory.concurrency, async ({ path, file, plan }) => {
    try {
      const measurement = await measure(tracked(file.read(), progress), plan, file.size);
      observations.set(path, { kind: "measured", measurement });
    } catch (error) {
      observations.set(path, unreadable(error));
    }
  });
  return observations;
}

function plansOf(claims: readonly Claim[]): Map<string, Plan> {
  const plans = new Map<string, Plan>();
  for (const claim of claims) {
    const [earlier, plan] = [plans.get(claim.path), planForClaim(claim)];
    plans.set(claim.path, earlier ? mergePlans(earlier, plan) : plan);
  }
  return plans;
}

function unreadable(error: unknown): Observation {
  if (!(error instanceof UnreadableError)) throw error;
  return { kind: "unreadable", cause: error.message };
}
