import type { AdoptedManifest } from "../../ledger/items/delivery-item.ts";
import { contentOf, type KeyItem, type Listing, wasJudged } from "../../ledger/items/key-item.ts";
import { timerAt } from "../../ledger/items/timer.ts";
import type { Claim } from "../../manifest/claim.ts";
import type { Plan } from "../../measure/measurement.ts";

/** Dated manifests can list one key without end. A waiting delivery that is pushed out lists itself again. */
const MAX_LISTINGS = 16;

export function listingOf(
  delivery: string,
  { generation, arrivedAt }: AdoptedManifest,
  claim: Claim,
  plan: Plan,
): Listing {
  // A spelling that is only a guess may be a neighbour's name, whose file these digests must not contest.
  return { delivery, manifest: generation, at: arrivedAt, plan, digests: claim.otherPaths ? {} : claim.digests };
}

export function withListing(item: KeyItem, listing: Listing): KeyItem {
  const { listedBy } = withoutListing(item, listing.delivery);
  return { ...item, listedBy: [...listedBy, listing].slice(-MAX_LISTINGS) };
}

export function withoutListing(item: KeyItem, delivery: string): KeyItem {
  return { ...item, listedBy: item.listedBy.filter((listing) => listing.delivery !== delivery) };
}

/**
 * After a delivery has changed a key's standing: the timer goes if that verdict was all it waited for. Otherwise
 * there must be one, and inspect decides what is left to do when it is due.
 */
export function retimed(item: KeyItem, judgedVersion: string | undefined, now: number): KeyItem {
  if (!item.current) return item;
  const content = contentOf(item);
  const nobodyToWake = item.listedBy.every(({ judged }) => judged === content);
  if (!wasJudged(item)) return { ...item, timer: item.timer ?? timerAt(now) };
  return item.current.version === judgedVersion && nobodyToWake ? { ...item, timer: undefined } : item;
}
