import type { FailedRevision } from "../../ledger/items/delivery-item.ts";
import { contentOf, type KeyItem } from "../../ledger/items/key-item.ts";
import type { PhaseNamed } from "../../ledger/items/phase.ts";
import { readPage } from "../pages.ts";
import type { HeldDelivery } from "./held-delivery.ts";
import { closeMended } from "./incidents.ts";
import { matchingFromTheStart } from "./match.ts";
import { isStale, Pin } from "./pin.ts";

/** Compares one page of a quarantined revision with what is there now. Any change starts the next revision. */
export async function watchPage(held: HeldDelivery, { page }: PhaseNamed<"watching">): Promise<void> {
  if (held.manifestKey === null) return closeListedSince(held);
  const quarantined = held.progress.failed.at(-1);
  if (!quarantined || page === quarantined.pins.pages) return held.enter({ name: "idle" });
  const pins = await readPage(held.gate, quarantined.pins, Pin, page);
  if ((await anyOf(held, pins, hasChanged)) || (await hasOtherSpellingChanged(held, pins)))
    return openNextRevision(held);
  held.enter({ name: "watching", page: page + 1 });
}

export async function openNextRevision(held: HeldDelivery): Promise<void> {
  held.enter(matchingFromTheStart(held));
  await held.commit((commit) => commit.openRevision(held.manifest.claims.count));
}

/** A version that is still unread is no change yet: inspect wakes the delivery once it has read it. */
function hasChanged(pin: Pin, item: KeyItem): boolean {
  const content = contentOf(item);
  if (content === undefined) return false;
  return content !== pin.content || (isStale(pin) && item.current?.version !== pin.file?.version);
}

/** A revision of unlisted files is mended once a manifest has released them all. */
async function closeListedSince(held: HeldDelivery): Promise<void> {
  const unreleased = (pin: Pin, { releases }: KeyItem) =>
    !releases.some(({ content, ended }) => content === pin.content && ended !== "aborted");
  const mended: FailedRevision[] = [];
  for (const failed of held.progress.failed) {
    let page = failed.pins.pages - 1;
    while (page >= 0 && !(await anyOf(held, await readPage(held.gate, failed.pins, Pin, page), unreleased))) page--;
    if (page < 0) mended.push(failed);
  }
  held.enter({ name: "idle" });
  if (mended.length > 0) await held.commit((commit) => closeMended(commit, mended, "A manifest came for its files."));
}

async function hasOtherSpellingChanged(held: HeldDelivery, pins: readonly Pin[]): Promise<boolean> {
  const others = pins.flatMap(({ others }) => others ?? []);
  return anyOf(held, others, ({ present }, { current }) => present !== (current !== null));
}

async function anyOf<Pinned extends { key: string }>(
  { gate }: HeldDelivery,
  pins: readonly Pinned[],
  test: (pin: Pinned, item: KeyItem) => boolean,
): Promise<boolean> {
  const items = await gate.ledger.keys.getMany(pins.map(({ key }) => key));
  return pins.some((pin, index) => {
    const item = items[index];
    return item !== undefined && test(pin, item);
  });
}
