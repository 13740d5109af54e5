import { isDeepStrictEqual } from "node:util";
import { fingerprint } from "../../digest/fingerprint.ts";
import type { AdoptedManifest } from "../../ledger/items/delivery-item.ts";
import { enclosingBags } from "../../manifest/recognise.ts";
import { roleOf } from "../role.ts";
import type { HeldDelivery } from "./held-delivery.ts";
import { type Listed, listed, listedBelow } from "./landing-folder.ts";

type Parts = NonNullable<AdoptedManifest["parts"]>;

/** Above what any format allows, so that its reader still sees that there are too many. */
const MAX_CONTROL_FILES = 200;

/** The other objects that a manifest is read from, as S3 has them now. */
export async function listParts(held: HeldDelivery, kind: Parts["kind"]): Promise<Listed[]> {
  const { gate, folder, manifestKey } = held;
  const found: Listed[] = [];
  if (kind === "batch") {
    for await (const page of listedBelow(held, folder)) {
      found.push(...page.filter(({ key }) => roleOf(gate, key).kind === "file"));
    }
    return found;
  }
  for await (const page of listed(gate, folder, "file")) {
    found.push(...page.filter(({ key }) => roleOf(gate, key).controls === manifestKey));
  }
  return found.slice(0, MAX_CONTROL_FILES);
}

export function partsOf(kind: Parts["kind"], objects: readonly Listed[]): Parts {
  const prints = objects.map(({ key, version }) => fingerprint([key, version]).slice(0, 20));
  return { kind, prints: kind === "batch" ? [fingerprint(prints)] : prints };
}

/** Whether the manifest must be read again, although its own key has not changed. */
export async function havePartsChanged(held: HeldDelivery): Promise<boolean> {
  const { parts, standing } = held.progress.manifest ?? {};
  // A marker closes one batch. Later files need another.
  if (!parts || (standing === "spent" && parts.kind === "batch")) return false;
  const now = partsOf(parts.kind, await listParts(held, parts.kind));
  // Clearing up after a release is no new delivery.
  if (standing === "spent") return now.prints.some((print) => !parts.prints.includes(print));
  return !isDeepStrictEqual(now.prints, parts.prints);
}

/** The keys at which a bag would make this manifest a mere part of its payload. */
export function possibleBags({ source }: HeldDelivery, manifestKey: string): string[] {
  return enclosingBags(manifestKey.slice(source.prefix.length)).map((path) => source.prefix + path);
}

export async function isInsideBag(held: HeldDelivery, manifestKey: string): Promise<boolean> {
  const { gate } = held;
  for (const key of possibleBags(held, manifestKey)) {
    if (roleOf(gate, key).kind === "manifest" && (await gate.store.head({ bucket: gate.buckets.landing, key })))
      return true;
  }
  return false;
}
