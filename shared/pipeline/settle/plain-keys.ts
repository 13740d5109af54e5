import { inParallel } from "../../async/in-parallel.ts";
import { type KeyItem, type KeyRelease, wantedOf } from "../../ledger/items/key-item.ts";
import { VersionGoneError } from "../../storage/object-store.ts";
import type { Gate } from "../gate.ts";

/** Enough to fall back on when the newest release of a key is aborted or withdrawn. */
const MAX_RELEASES = 4;

/** What we last wrote at a key of the verified bucket: a landing version, or null for a delete marker. */
interface Shown {
  readonly key: string;
  readonly version: string | null | undefined;
}

/** Generations order a key's releases, so one that is slow to finish cannot put older bytes over newer. */
export function withRelease(item: KeyItem, release: KeyRelease): KeyItem {
  const others = item.releases.filter(({ revision, ended }) => revision !== release.revision && ended !== "aborted");
  const releases = [release, ...others].sort((a, b) => b.generation - a.generation).slice(0, MAX_RELEASES);
  return { ...item, releases };
}

export function copyToVerified(gate: Gate, key: string, { version, size }: { version: string; size: number }) {
  return gate.store.copy({ bucket: gate.buckets.landing, key, version, size }, { bucket: gate.buckets.verified, key });
}

/**
 * Makes each plain key show its newest release. Deliveries that share a key do not share a lease, so each reads the
 * ledger after its own write and writes again while that differs: whoever writes last has written what is wanted.
 */
export async function showNewest(gate: Gate, written: readonly Shown[]): Promise<void> {
  let unsure = written;
  while (unsure.length > 0) {
    const items = await gate.ledger.keys.getMany(unsure.map(({ key }) => key));
    const rewritten = await inParallel(unsure, gate.tuning.concurrency, async ({ key, version }, index) => {
      const item = items[index];
      const wanted = item && wantedOf(item);
      if ((wanted?.version ?? null) === version) return [];
      await show(gate, key, wanted);
      return [{ key, version: wanted?.version ?? null }];
    });
    unsure = rewritten.flat();
  }
}

async function show(gate: Gate, key: string, wanted: KeyRelease | undefined): Promise<void> {
  try {
    if (wanted) return void (await copyToVerified(gate, key, wanted));
  } catch (error) {
    if (!(error instanceof VersionGoneError)) throw error;
    // Better nothing than the wrong release. The version that its receipt names is still in the verified bucket.
    gate.telemetry.log("warn", "plain key hidden", { key, delivery: wanted?.revision });
  }
  await gate.store.hide({ bucket: gate.buckets.verified, key });
}

/** Ends the releases of these keys that `isOurs` picks, and shows what is left: an earlier release, or nothing. */
export async function takeBack(
  gate: Gate,
  keys: readonly string[],
  ended: NonNullable<KeyRelease["ended"]>,
  isOurs: (revision: string) => boolean,
  afterwards: (item: KeyItem) => KeyItem = (item) => item,
): Promise<void> {
  const items = await gate.ledger.keys.updateEach(
    keys,
    (key) => key,
    () => (item) => {
      if (!item?.releases.some((release) => isOurs(release.revision) && !release.ended)) return undefined;
      const end = (release: KeyRelease) =>
        isOurs(release.revision) && !release.ended ? { ...release, ended } : release;
      return afterwards({ ...item, releases: item.releases.map(end) });
    },
  );
  // Those that were ended before a crash count too: what their keys show is not known.
  const touched = items.flatMap((item) => (item?.releases.some(({ revision }) => isOurs(revision)) ? item.key : []));
  await showNewest(
    gate,
    touched.map((key) => ({ key, version: undefined })),
  );
}
