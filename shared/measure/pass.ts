import { createDigester, createResumableDigester, type Digester, type DigesterState } from "../digest/digester.ts";
import { type CounterState, createRecordCounter } from "../table/record-counter.ts";
import { countingKey, type Measurement, type Plan } from "./measurement.ts";

export interface Pass {
  update(chunk: Uint8Array): void;
  finish(): Measurement;
}

/** Plain JSON. It holds some of the file's own bytes, so it belongs in a bucket and not in the ledger. */
export interface PassState {
  /** Where reading goes on. */
  readonly size: number;
  readonly digester: DigesterState;
  readonly counters: Readonly<Record<string, CounterState>>;
}

export interface ResumablePass extends Pass {
  save(): PassState;
}

export async function createPass(plan: Plan): Promise<Pass> {
  return assemble(plan, await createDigester([...plan.algorithms, "sha256"]));
}

/** Starts a pass that can be saved, or goes on with one that was saved under the same plan. */
export async function createResumablePass(plan: Plan, saved?: PassState): Promise<ResumablePass> {
  const digester = await createResumableDigester([...plan.algorithms, "sha256"], saved?.digester);
  const { update, finish, progress } = assemble(plan, digester, saved);
  return { update, finish, save: () => ({ ...progress(), digester: digester.save() }) };
}

function assemble({ countings = [] }: Plan, digester: Digester, saved?: PassState) {
  let size = saved?.size ?? 0;
  const counters = countings.map((counting) => {
    const key = countingKey(counting);
    if (saved && !saved.counters[key]) throw new Error(`The saved pass was not counting records as ${key}.`);
    return { key, counter: createRecordCounter(counting, saved?.counters[key]) };
  });

  return {
    update(chunk: Uint8Array): void {
      size += chunk.length;
      digester.update(chunk);
      for (const { counter } of counters) counter.update(chunk);
    },
    progress: () => ({ size, counters: Object.fromEntries(counters.map(({ key, counter }) => [key, counter.save()])) }),
    finish(): Measurement {
      const { sha256, ...others } = digester.finish();
      if (sha256 === undefined) throw new Error("The pass took no SHA-256.");
      const digests = { ...others, sha256 };
      const counts = counters.map(({ key, counter }) => [key, counter.finish()] as const);
      return counts[0] ? { size, digests, ...counts[0][1], counts: Object.fromEntries(counts) } : { size, digests };
    },
  };
}
