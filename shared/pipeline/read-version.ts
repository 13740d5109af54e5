import { measureTables } from "../measure/measure.ts";
import type { Plan } from "../measure/measurement.ts";
import type { TableSpec } from "../rows/table-spec.ts";
import type { Gate } from "./gate.ts";

/** Being killed at the deadline would fail the other work of the invocation too. */
export class OutOfTimeError extends Error {
  override readonly name = "OutOfTimeError";
}

/** One pass over a pinned landing version, for its digests and its rows. It gives up `spareMs` before the deadline. */
export function readVersion(
  gate: Pick<Gate, "store" | "buckets" | "now" | "deadline">,
  { key, version, size }: { readonly key: string; readonly version: string; readonly size: number },
  { plan, specs, spareMs }: { readonly plan: Plan; readonly specs: readonly TableSpec[]; readonly spareMs: number },
) {
  async function* read(range?: { start: number; end: number }): AsyncIterable<Uint8Array> {
    for await (const chunk of gate.store.read({ bucket: gate.buckets.landing, key, version }, range)) {
      if (gate.deadline - gate.now() < spareMs)
        throw new OutOfTimeError("The invocation ran out of time during a read.");
      yield chunk;
    }
  }
  return measureTables(read(), plan, { size, specs, readRange: (start, end) => read({ start, end }) });
}
