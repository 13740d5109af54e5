import { inParallel } from "../../async/in-parallel.ts";
import { claimIndex, diagnose } from "../../diagnosis/diagnose.ts";
import type { KeyItem } from "../../ledger/items/key-item.ts";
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

type Lookups = ReturnType<typeof lookupsFor>;

/** By the list of claims, which stays the same object from one page to the next. */
const lookups = new WeakMap<object, Lookups>();

/** The pins, with all that can be said of why each failing one failed. Healthy files cost nothing here. */
export async function explained(held: HeldDelivery, surveyed: readonly Surveyed[]): Promise<Pin[]> {
  const known = lookups.get(held.manifest.claims) ?? lookupsFor(held);
  lookups.set(held.manifest.claims, known);
  let readBytes = 0;
  const pins = await inParallel(surveyed, READ_CONCURRENCY, async ({ item, pin }) => {
    if (!pin || !fails(pin)) return pin;
    const mayRead = readBytes + (pin.file?.size ?? 0) <= MAX_READ_BYTES;
    if (mayRead) readBytes += pin.file?.size ?? 0;
    const findings = pin.file
      ? await diagnosed(held, pin, item, known, mayRead)
      : pin.findings.map(await known.nearMisses());
    return { ...pin, findings: [...findings, ...originNotes({ ...pin, findings }, held)] };
  });
  return pins.flatMap((pin) => pin ?? []);
}

async function diagnosed(
  held: HeldDelivery,
  pin: Pin,
  item: KeyItem,
  known: Lookups,
  mayRead: boolean,
): Promise<Finding[]> {
  const { gate } = held;
  const { key, claim, file, findings } = pin;
  if (!file?.measurement) return findings;
  try {
    return await diagnose(findings, {
      claim,
      measurement: file.measurement,
      read: mayRead ? () => gate.store.read({ bucket: gate.buckets.landing, key, version: file.version }) : undefined,
      claimedBy: async (digests) => (await known.claims())(digests),
      earlierSha256: item.releases.filter(({ ended }) => ended !== "aborted").map(({ content }) => content),
    });
  } catch (error) {
    if (error instanceof VersionGoneError || error instanceof ArchivedError)
      return diagnosed(held, pin, item, known, false);
    throw error;
  }
}

function lookupsFor(held: HeldDelivery) {
  const { gate, manifest, folder, progress } = held;
  return {
    claims: once(async () => {
      const claims: Claim[] = [];
      for await (const claim of entriesOf(gate, manifest.claims, Claim)) claims.push(claim);
      return claimIndex(claims);
    }),
    nearMisses: once(async () => {
      const paths: string[] = [];
      for await (const page of listedBelow(held, folder)) {
        if (paths.push(...page.map(({ key }) => key.slice(progress.source.prefix.length))) >= MAX_NEAR_NAMES) break;
      }
      return nearMisses(paths);
    }),
  };
}

function once<Value>(make: () => Promise<Value>): () => Promise<Value> {
  let made: Promise<Value> | undefined;
  return () => {
    made ??= make();
    return made;
  };
}
