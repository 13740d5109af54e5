import type { Arrival } from "../../events/arrival.ts";
import type { Stamped } from "../ledger/collection.ts";
import { ARCHIVED, contentOf, type KeyItem, wasJudged } from "../ledger/items/key-item.ts";
import { type Timer, timerAt } from "../ledger/items/timer.ts";
import { measure } from "../measure/measure.ts";
import { answers, mergePlans, planFor } from "../measure/measurement.ts";
import { ArchivedError, VersionGoneError } from "../storage/object-store.ts";
import type { Gate } from "./gate.ts";
import { observe } from "./observe.ts";
import { type Role, roleOf } from "./role.ts";
import { noteSkipped } from "./trail.ts";
import { wakeFolderOf, wakeListings, wakeManifest } from "./wake.ts";

type Current = NonNullable<KeyItem["current"]>;
type Reading = Pick<Current, "measurement" | "unreadable">;

/**
 * Looks at one landing key: notes its current version, measures it if that has not been done, and wakes whoever
 * waits for it. Events, timers and the sweep all come here, and it is safe to repeat.
 */
export async function inspect(gate: Gate, { key, version }: Arrival): Promise<void> {
  const role = roleOf(gate, key);
  let stored = await observe(gate, key);
  if (version !== undefined && version !== stored.value?.current?.version && role.kind !== "ignored") {
    await noteSkipped(gate, { key, version, arrivedAt: gate.now() }, "superseded");
  }
  // A manifest is not kept waiting by its own measurement: an oversized one is refused by its size.
  if (role.kind === "manifest" && stored.value?.generation) await wakeManifest(gate, key);

  const generation = stored.value?.generation;
  while (stored.value?.current && needsReading(stored.value, role)) {
    const reading = await read(gate, stored.value, stored.value.current, role);
    if (!reading) return inspect(gate, { key });
    stored = await gate.ledger.keys.update(
      key,
      (item) => (item && item.generation === generation ? withReading(item, reading, role) : undefined),
      stored,
    );
    // Overwritten meanwhile: whoever saw the newer version takes over.
    if (stored.value?.generation !== generation) return;
  }
  await followUp(gate, stored, role);
}

function needsReading({ current, listedBy }: KeyItem, role: Role): boolean {
  if (!current || current.unreadable) return false;
  const { measurement } = current;
  if (!measurement) return role.kind !== "ignored" || listedBy.length > 0;
  return listedBy.some(({ plan }) => !answers(measurement, plan));
}

/** Undefined when the version has been deleted for good. */
async function read(gate: Gate, item: KeyItem, { version }: Current, role: Role): Promise<Reading | undefined> {
  const habits = item.listedBy.length === 0 ? await gate.ledger.habits.get(role.source.name) : undefined;
  const plan = item.listedBy.reduce(
    (merged, listing) => mergePlans(merged, listing.plan),
    planFor(role.path, habits?.algorithms ?? []),
  );
  try {
    const measurement = await measure(gate.store.read({ bucket: gate.buckets.landing, key: item.key, version }), plan);
    gate.telemetry.count("FilesMeasured", 1);
    gate.telemetry.count("BytesMeasured", measurement.size);
    return { measurement };
  } catch (error) {
    if (error instanceof VersionGoneError) return undefined;
    if (error instanceof ArchivedError) return { unreadable: ARCHIVED };
    throw error;
  }
}

function withReading(item: KeyItem, reading: Reading, role: Role): KeyItem | undefined {
  if (!item.current) return undefined;
  const { arrivedAt } = item.current;
  const next = {
    ...item,
    current: { ...item.current, ...reading },
    timer: timerAt(arrivedAt + role.source.contract.delivery.waitMs),
  };
  const content = contentOf(next);
  const earlier = item.lastChange?.content;
  if (content === undefined || content === earlier) return next;
  const overwroteUnreleased = earlier !== undefined && !item.releases.some((release) => release.content === earlier);
  return { ...next, lastChange: { content, at: arrivedAt, overwroteUnreleased } };
}

/** The key's timer is cleared last, so that a crash before then only repeats this. */
async function followUp(gate: Gate, stored: Stamped<KeyItem>, role: Role): Promise<void> {
  const item = stored.value;
  if (!item) return;
  const taken = await wakeListings(gate, item);
  const timer = await nextTimer(gate, item, role, taken);
  if (timer?.dueAt === item.timer?.dueAt && !item.timer?.nudges) return;
  await gate.ledger.keys.update(
    item.key,
    (latest) => {
      const same = latest && latest.generation === item.generation && wasJudged(latest) === wasJudged(item);
      return same ? { ...latest, timer } : undefined;
    },
    stored,
  );
}

async function nextTimer(gate: Gate, item: KeyItem, role: Role, taken: boolean): Promise<Timer | undefined> {
  const { key, current } = item;
  if (!current || role.kind !== "file") return undefined;
  if (wasJudged(item)) {
    await noteSkipped(gate, { key, ...current, sha256: current.measurement?.digests.sha256 }, "unchanged");
    return undefined;
  }
  const { waitMs } = role.source.contract.delivery;
  const now = gate.now();
  if (now < current.arrivedAt + waitMs) return timerAt(current.arrivedAt + waitMs);
  if (!taken) await wakeFolderOf(gate, key);
  // Look again later: the delivery that lists it now may stop doing so.
  return timerAt(now + Math.max(waitMs, gate.tuning.retryMs));
}
