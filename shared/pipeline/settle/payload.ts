import { releaseOfCurrent } from "../../ledger/items/key-item.ts";
import { Claim } from "../../manifest/claim.ts";
import type { Payload } from "../../manifest/reading.ts";
import { unlistedPayload } from "../../rules/judge-payload.ts";
import { pathsOf } from "../../rules/locate.ts";
import { tuned } from "../../rules/tune.ts";
import { entriesOf } from "../pages.ts";
import type { HeldDelivery } from "./held-delivery.ts";
import { type Listed, listedBelow } from "./landing-folder.ts";
import { type Surveyed, survey } from "./survey.ts";

/** One fails the bag. Any beyond these are quarantined as unlisted files when their own wait ends. */
const MAX_UNLISTED = 1000;

/** The files in a bag's payload that it does not list. They are pinned like the others, so removing them mends it. */
export async function surveyUnlistedPayload(held: HeldDelivery, payload: Payload): Promise<Surveyed[]> {
  const { gate, manifest } = held;
  const { prefix } = held.progress.source;
  const claimed = new Set<string>();
  for await (const claim of entriesOf(gate, manifest.claims, Claim)) {
    for (const path of pathsOf(claim)) claimed.add(prefix + path);
  }
  const unlisted: Listed[] = [];
  for await (const page of listedBelow(held, prefix + payload.prefix)) {
    const others = page.filter(({ key }) => !claimed.has(key));
    const items = await gate.ledger.keys.getMany(others.map(({ key }) => key));
    // What an earlier bag at this place released is left over from that one.
    const isLeftOver = ({ version }: Listed, index: number) => {
      const item = items[index];
      return item?.current?.version === version && releaseOfCurrent(item) !== undefined;
    };
    unlisted.push(...others.filter((object, index) => !isLeftOver(object, index)));
    if (unlisted.length >= MAX_UNLISTED) break;
  }
  const claims = unlisted.slice(0, MAX_UNLISTED).map(({ key }) => ({ path: key.slice(prefix.length), digests: {} }));
  return (await survey(held, claims)).map(({ pin, ...keys }) => ({
    ...keys,
    pin: pin?.file
      ? {
          ...pin,
          findings: tuned([unlistedPayload(pin.claim.path)], held.source.contract),
          table: undefined,
          awaited: false,
        }
      : undefined,
  }));
}
