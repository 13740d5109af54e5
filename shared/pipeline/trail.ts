import type { TrailEntry } from "../ledger/items/trail.ts";
import { type Gate, isoTime } from "./gate.ts";

const MAX_REVISIONS = 50;

interface Sighting {
  readonly key: string;
  readonly version: string;
  readonly arrivedAt: number;
  readonly sha256?: string;
}

function entryFor({ key, version, arrivedAt, sha256 }: Sighting): TrailEntry {
  return { key, version, seenAt: isoTime(arrivedAt), sha256, revisions: [] };
}

/** Notes that a version needs no verdict, unless its fate is already known. */
export async function noteSkipped(gate: Gate, sighting: Sighting, skipped: TrailEntry["skipped"]): Promise<void> {
  await gate.ledger.trail.update(sighting, (entry) => (entry ? undefined : { ...entryFor(sighting), skipped }));
}

export async function noteJudged(gate: Gate, sightings: readonly Sighting[], revision: string): Promise<void> {
  await gate.ledger.trail.updateEach(
    sightings,
    (sighting) => sighting,
    (sighting) => (entry) => {
      const revisions = entry?.revisions ?? [];
      if (revisions.includes(revision)) return undefined;
      return { ...entryFor(sighting), revisions: [...revisions, revision].slice(-MAX_REVISIONS) };
    },
  );
}
