import { deliveryOfRevision } from "../../ledger/ids.ts";
import { type KeyItem, releaseOfCurrent } from "../../ledger/items/key-item.ts";
import type { HeldDelivery } from "./held-delivery.ts";
import { closeMended, stopRefetching } from "./incidents.ts";

/** Why a key with a manifest's name holds no manifest. */
const REASONS = {
  deleted: "its manifest was deleted",
  insideBag: "its manifest is part of a bag's payload",
  signature: "its manifest was replaced by a signature",
  onlyData: "its manifest is only a data file that another manifest lists",
};

export async function forgetManifest(
  held: HeldDelivery,
  { generation }: KeyItem,
  why: keyof typeof REASONS,
): Promise<void> {
  await held.commit((commit) => {
    const { progress } = commit;
    if (progress.revision.pending) commit.supersede(commit.revision, `Not judged, since ${REASONS[why]}.`);
    if (why === "onlyData") {
      const refused = progress.failed.filter(({ print }) => print === progress.manifest?.print);
      closeMended(commit, refused, `No fault after all, since ${REASONS[why]}.`);
    }
    stopRefetching(commit, REASONS[why]);
    progress.manifest = undefined;
    progress.seenGeneration = generation;
    progress.phase = { name: "idle" };
  });
}

/** It cannot be read as a manifest, and another manifest lists it. */
export function isOnlyData(held: HeldDelivery, item: KeyItem, read: { claims: number; parts?: object }): boolean {
  if (read.claims > 0 || read.parts) return false;
  const release = releaseOfCurrent(item);
  if (release) return deliveryOfRevision(release.revision) !== held.id;
  const since = (item.current?.arrivedAt ?? 0) - held.source.contract.delivery.waitMs;
  return item.listedBy.some(({ delivery, at }) => delivery !== held.id && at >= since);
}
