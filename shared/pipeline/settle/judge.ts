import { inParallel } from "../../async/in-parallel.ts";
import { deliveryOfRevision } from "../../ledger/ids.ts";
import { releaseOfCurrent } from "../../ledger/items/key-item.ts";
import type { PhaseNamed } from "../../ledger/items/phase.ts";
import { requestInspection } from "../observe.ts";
import { emptyList } from "../pages.ts";
import { originNotes } from "../refetch/target.ts";
import type { HeldDelivery, Rest } from "./held-delivery.ts";
import { stopRefetching } from "./incidents.ts";
import { matchingFromTheStart, restOnBacklog, type Surveyed, survey, waitEndsAt } from "./match.ts";
import { appendPins, fails } from "./pin.ts";
import { addToTally, recordJudgement } from "./tally.ts";

type Judging = PhaseNamed<"judging">;

/** Reads a page afresh, pins its versions and judges them. After the last page comes the verdict. */
export async function judgePage(held: HeldDelivery, phase: Judging): Promise<Rest | undefined> {
  if (phase.page === held.manifest.claims.pages) return conclude(held, phase);
  const { gate } = held;
  const surveyed = await survey(held, phase.page);

  if (surveyed.some((entry) => belongsElsewhere(held, entry))) return giveWay(held);
  if (surveyed.some(({ pin }) => pin?.awaited) && phase.startedAt < waitEndsAt(held)) return matchAgain(held);

  const unread = await unreadKeys(held, surveyed);
  await requestInspection(gate, unread);
  const next = { ...phase, page: phase.page + 1, unread: phase.unread ?? unread[0] };
  if (next.unread !== undefined) {
    // There will be no verdict this time, but going on asks for all the backlog at once.
    held.enter(next);
    return undefined;
  }
  const pins = surveyed.flatMap(({ pin }) =>
    pin ? { ...pin, findings: [...pin.findings, ...originNotes(pin, held)] } : [],
  );
  const { list, entries } = await appendPins(gate, phase.tally.pins, pins);
  const anyAwaited = phase.anyAwaited || entries.some(({ awaited }) => awaited);
  held.enter({ ...next, tally: addToTally(phase.tally, list, entries), anyAwaited });
  return undefined;
}

/** Before a file is held against the producer, S3 is asked: it may have a version that the gate has not seen. */
async function unreadKeys({ gate }: HeldDelivery, surveyed: readonly Surveyed[]): Promise<string[]> {
  const unread = await inParallel(surveyed, gate.tuning.concurrency, async ({ item: { key }, pin }) => {
    if (!pin) return [key];
    if (!fails(pin) && !pin.awaited) return [];
    const current = await gate.store.head({ bucket: gate.buckets.landing, key });
    return current?.version === pin.file?.version ? [] : [key];
  });
  return unread.flat();
}

async function conclude(
  held: HeldDelivery,
  { tally, startedAt, anyAwaited, unread }: Judging,
): Promise<Rest | undefined> {
  const { gate, manifest } = held;
  if (unread !== undefined) return restOnBacklog(held, matchingFromTheStart(held, unread));
  if (anyAwaited && startedAt < waitEndsAt(held)) return matchAgain(held);

  if (tally.verdict === "fail" || anyAwaited) {
    const current = await gate.store.head({ bucket: gate.buckets.landing, key: manifest.key });
    if (current?.version !== manifest.version) {
      await requestInspection(gate, [manifest.key]);
      return restOnBacklog(held, matchingFromTheStart(held, manifest.key));
    }
  }
  await held.commit((commit) => {
    const judgement = recordJudgement(commit, tally, startedAt, held.source.contractVersion);
    commit.progress.phase =
      tally.verdict === "fail"
        ? { name: "quarantining", judgement, entries: emptyList(gate, held.id, "report"), refetchable: false }
        : { name: "copying", judgement, copies: emptyList(gate, held.id, "copies") };
  });
  return undefined;
}

function matchAgain(held: HeldDelivery): undefined {
  held.enter(matchingFromTheStart(held));
  return undefined;
}

/** Monday's manifest was quarantined, and the key now holds a file that Tuesday's, by another name, speaks for. */
function belongsElsewhere({ id, manifest, source }: HeldDelivery, { item, pin }: Surveyed): boolean {
  if (manifest.standing !== "quarantined" || !pin || pin.repeat || !fails(pin)) return false;
  const releasedBy = releaseOfCurrent(item)?.revision;
  if (releasedBy !== undefined && deliveryOfRevision(releasedBy) !== id) return true;
  return item.listedBy.some(({ at }) => at > manifest.arrivedAt + source.contract.delivery.waitMs);
}

async function giveWay(held: HeldDelivery): Promise<undefined> {
  held.enter({ name: "idle" }, { standing: "spent" });
  await held.commit((commit) => {
    commit.supersede(commit.revision, "The files that changed belong to a later manifest.");
    stopRefetching(commit, "its files were replaced by those of a later manifest");
  });
  return undefined;
}
