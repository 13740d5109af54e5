import { inParallel } from "../../async/in-parallel.ts";
import { claimIndex, diagnose } from "../../diagnosis/diagnose.ts";
import { deliveryOfRevision } from "../../ledger/ids.ts";
import type { KeyItem, KeyRelease } from "../../ledger/items/key-item.ts";
import { Claim } from "../../manifest/claim.ts";
import type { Finding } from "../../rules/finding.ts";
import { nearMisses } from "../../rules/locate.ts";
import { ArchivedError, VersionGoneError } from "../../storage/object-store.ts";
import { entriesOf } from "../pages.ts";
import { originNotes } from "../refetch/target.ts";
import type { HeldDelivery } from "./held-delivery.ts";
import { listedBelow } from "./landing-folder.ts";
import { fails, type Pin } from "./pin.ts";
import type { Surveyed } from "./survey.ts";

/** What one page may read again. Past it, a file gets only a diagnosis that needs no read. */
const MAX_READ_BYTES = 2 ** 30;
const READ_CONCURRENCY = 4;
/** Names that are searched for one that is nearly that of a missing file. */
const MAX_NEAR_NAMES = 20_000;

/** The pins, with all that can be said of why each failing one failed. Healthy files cost nothing here. */
export async function explained(held: HeldDelivery, surveyed: readonly Surveyed[]): Promise<Pin[]> {
  let readBytes = 0;
  const pins = await inParallel(surveyed, READ_CONCURRENCY, async ({ item, pin }) => {
    if (!pin || !fails(pin)) return pin;
    const mayRead = readBytes + (pin.file?.size ?? 0) <= MAX_READ_BYTES;
    if (mayRead) readBytes += pin.file?.size ?? 0;
    const findings = pin.file
      ? await diagnosed(held, pin, item, mayRead)
      : pin.findings.map(await held.once(namesThere));
    return { ...pin, findings: [...findings, ...originNotes({ ...pin, findings }, held)] };
  });
  return pins.flatMap((pin) => pin ?? []);
}

async function diagnosed(held: HeldDelivery, pin: Pin, item: KeyItem, mayRead: boolean): Promise<Finding[]> {
  const { gate } = held;
  const { key, claim, file, findings } = pin;
  if (!file?.measurement) return findings;
  try {
    return await diagnose(findings, {
      claim,
      measurement: file.measurement,
      read: mayRead ? () => gate.store.read({ bucket: gate.buckets.landing, key, version: file.version }) : undefined,
      claimedBy: async (digests) => (await held.once(claimsByDigest))(digests),
      earlierSha256: item.releases.filter((release) => isEarlier(held, release, file)).map(({ content }) => content),
    });
  } catch (error) {
    if (error instanceof VersionGoneError || error instanceof ArchivedError) return diagnosed(held, pin, item, false);
    throw error;
  }
}

/** A second manifest of the same delivery can have released this very version a moment ago. */
function isEarlier(
  { id, manifest, source }: HeldDelivery,
  release: KeyRelease,
  file: { version: string; arrivedAt: number },
) {
  if (release.ended === "aborted") return false;
  if (release.version !== file.version || deliveryOfRevision(release.revision) === id) return true;
  return file.arrivedAt < manifest.arrivedAt - source.contract.delivery.waitMs;
}

async function claimsByDigest({ gate, manifest }: HeldDelivery) {
  const claims: Claim[] = [];
  for await (const claim of entriesOf(gate, manifest.claims, Claim)) claims.push(claim);
  return claimIndex(claims);
}

async function namesThere(held: HeldDelivery) {
  const paths: string[] = [];
  for await (const page of listedBelow(held, held.folder)) {
    if (paths.push(...page.map(({ key }) => key.slice(held.progress.source.prefix.length))) >= MAX_NEAR_NAMES) break;
  }
  return nearMisses(paths);
}
