import type { Gate } from "./gate.ts";
import { requestInspection } from "./observe.ts";

/**
 * Compares the next stretch of the landing bucket with the ledger, to find objects whose event was lost.
 * S3 cannot list by time, so the sweep goes round the whole bucket, at a bounded cost for each run.
 */
export async function lapStretch(gate: Gate): Promise<{ lapEnded: boolean }> {
  const stored = await gate.ledger.laps.read("landing");
  const lap = stored.value ?? { startedAt: gate.now() };
  const bucket = gate.buckets.landing;
  const { objects, next } = await gate.store.list({ bucket, after: lap.after, limit: gate.tuning.lapStretch });

  const items = await gate.ledger.keys.getMany(objects.map(({ key }) => key));
  const unseen = objects.filter(({ version }, index) => version !== (items[index]?.current?.version ?? null));
  await requestInspection(
    gate,
    unseen.map(({ key }) => key),
  );

  const moved = next === undefined ? { startedAt: gate.now() } : { ...lap, after: next };
  await gate.ledger.laps.update("landing", () => moved, stored);
  if (unseen.length > 0) gate.telemetry.count("UnseenObjects", unseen.length);
  if (next === undefined) gate.telemetry.count("LapDuration", gate.now() - lap.startedAt);
  return { lapEnded: next === undefined };
}
