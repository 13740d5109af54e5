import type { Source } from "../../contract/sources.ts";
import { Algorithm } from "../../digest/algorithms.ts";
import { fingerprint } from "../../digest/fingerprint.ts";
import { deliveryOfRevision } from "../../ledger/ids.ts";
import type { AdoptedManifest } from "../../ledger/items/delivery-item.ts";
import { type KeyItem, releaseOfCurrent } from "../../ledger/items/key-item.ts";
import { Claim } from "../../manifest/claim.ts";
import { hasDigest } from "../../rules/judge-file.ts";
import type { Gate } from "../gate.ts";
import { observe } from "../observe.ts";
import { appendAll, emptyList } from "../pages.ts";
import { noteSkipped } from "../trail.ts";
import { waitStartOf } from "../wait.ts";
import { keepDetails } from "./details.ts";
import type { HeldDelivery } from "./held-delivery.ts";
import { closeMended, stopRefetching } from "./incidents.ts";
import { havePartsChanged, isInsideBag, possibleBags } from "./manifest-parts.ts";
import { type ReadManifest, readPinnedManifest } from "./read-manifest.ts";
import { isSentAgain } from "./sent-again.ts";
import { firstFindings } from "./tally.ts";

const ONLY_PAYLOAD = "its manifest is only a data file that another manifest lists";

type Pinned = NonNullable<KeyItem["current"]> & { key: string; generation: number };

/** If the manifest has changed, or is gone, the delivery starts again from that. Gives whether it has. */
export async function adoptManifest(held: HeldDelivery, key: string): Promise<boolean> {
  const { gate, progress } = held;
  const item = await gate.ledger.keys.get(key);
  if (!item) return false;
  const { generation, current } = item;
  const isNew = generation !== progress.seenGeneration;
  if ((isNew || progress.revision.pending) && (!current || (await isInsideBag(held, key)))) {
    await forgetManifest(
      held,
      generation,
      current ? "its manifest is part of a bag's payload" : "its manifest was deleted",
    );
    return true;
  }
  if (!isNew && progress.manifest?.claims.count === 0 && !progress.manifest.parts && isPayload(held, item)) {
    await forgetManifest(held, generation, ONLY_PAYLOAD);
    return true;
  }
  if (!current || !(isNew || (await havePartsChanged(held)))) return false;

  const pinned = { key, generation, ...current };
  const read = await readPinnedManifest(held, pinned);
  if (!read) {
    await observe(gate, key);
    return adoptManifest(held, key);
  }
  const print = printOf(read.claims);
  if (read.ignorable) await forgetManifest(held, generation, "its manifest was replaced by a signature");
  else if (read.claims.length === 0 && !read.parts && isPayload(held, item))
    await forgetManifest(held, generation, ONLY_PAYLOAD);
  else if (print !== undefined && (await isSentAgain(held, { ...read, print }))) await ignore(held, pinned, read);
  else await adopt(held, pinned, read, print ?? current.version);
  return true;
}

/** For a file that is named like a manifest and cannot be read as one: another manifest lists it as data. */
function isPayload({ id, source }: HeldDelivery, item: KeyItem): boolean {
  const release = releaseOfCurrent(item);
  if (release) return deliveryOfRevision(release.revision) !== id;
  const since = (item.current?.arrivedAt ?? 0) - source.contract.delivery.waitMs;
  return item.listedBy.some(({ delivery, at }) => delivery !== id && at >= since);
}

async function adopt(held: HeldDelivery, pinned: Pinned, read: ReadManifest, print: string): Promise<void> {
  const { gate, source, progress } = held;
  const { key, version, size } = pinned;
  const { claims, sha256, format, payload, parts } = read;
  // Where only its other files have changed, the manifest as a whole has come just now.
  const arrivedAt = pinned.generation === progress.seenGeneration ? gate.now() : pinned.arrivedAt;
  const unjudged = progress.revision.pending && progress.manifest?.standing === "new";
  const unjudgedSince = unjudged ? progress.revision.openedAt : undefined;
  const waitsFrom = waitStartOf({ arrivedAt, unjudgedSince }, source.contract.delivery.waitMs);
  const manifest: AdoptedManifest = {
    ...{ key, version, size, sha256, format, payload, parts, print, arrivedAt, waitsFrom },
    generation: progress.commits + 1,
    claims: (await appendAll(gate, emptyList(gate, held.id, "claims"), Claim, claims)).list,
    findings: firstFindings(read.findings),
    ...(await keepDetails(gate, held.id, read)),
    quiet: quietTimeOf(held, key, read, waitsFrom),
    standing: "new",
    refetched: false,
  };
  await rememberAlgorithms(gate, source, claims);
  await held.commit((commit) => {
    commit.progress.source = { name: source.name, prefix: source.prefix };
    commit.progress.manifest = manifest;
    commit.progress.seenGeneration = pinned.generation;
    commit.progress.phase = { name: "joining", page: 0 };
    commit.openRevision(claims.filter(({ role }) => role !== "control").length);
  });
}

/** Control files come in any order, a marker can come before its data, and a bag after a manifest in its payload. */
function quietTimeOf(held: HeldDelivery, key: string, read: ReadManifest, waitsFrom: number): AdoptedManifest["quiet"] {
  const { quietMs, waitMs } = held.source.contract.delivery;
  const waitEndsAt = waitsFrom + waitMs;
  if (read.incomplete) return { until: waitEndsAt, summary: "Waiting for the rest of its manifest." };
  if (!read.parts && possibleBags(held, key).length === 0) return undefined;
  return {
    until: Math.min(held.gate.now() + quietMs, waitEndsAt),
    summary: "Waiting a moment, in case more of it comes.",
  };
}

async function ignore(held: HeldDelivery, pinned: Pinned, { sha256, parts }: ReadManifest): Promise<void> {
  const { gate, source, revision, progress } = held;
  await noteSkipped(gate, { ...pinned, sha256 }, "unchanged");
  const summary = `Sent again unchanged; it was released as ${revision}.`;
  gate.telemetry.log("info", "manifest ignored", { source: source.name, manifest: pinned.key, summary });
  held.enter(progress.phase, { parts });
  await held.commit((commit) => {
    commit.progress.seenGeneration = pinned.generation;
  });
}

async function forgetManifest(held: HeldDelivery, generation: number, reason: string): Promise<void> {
  await held.commit((commit) => {
    const { progress } = commit;
    if (progress.revision.pending) commit.supersede(commit.revision, `Not judged, since ${reason}.`);
    const refused = progress.failed.filter(
      ({ print }) => reason === ONLY_PAYLOAD && print === progress.manifest?.version,
    );
    closeMended(commit, refused, "Its manifest has turned out to be a data file that another manifest lists.");
    stopRefetching(commit, reason);
    progress.manifest = undefined;
    progress.seenGeneration = generation;
    progress.phase = { name: "idle" };
  });
}

/** Only digests prove that two manifests describe the same data. */
function printOf(claims: readonly Claim[]): string | undefined {
  const payload = claims.filter(({ role }) => role === undefined);
  if (payload.length === 0 || !payload.every(hasDigest)) return undefined;
  return fingerprint(payload.map(({ path, digests, composite }) => fingerprint([path, digests, composite])).sort());
}

async function rememberAlgorithms(gate: Gate, source: Source, claims: readonly Claim[]): Promise<void> {
  if (claims.length === 0) return;
  const algorithms = Algorithm.options.filter((algorithm) =>
    claims.some(({ digests, role }) => !role && algorithm in digests),
  );
  await gate.ledger.habits.update(source.name, (habits) =>
    String(habits?.algorithms) === String(algorithms) ? undefined : { algorithms },
  );
}
