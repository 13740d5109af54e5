import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import type { Source } from "../../contract/sources.ts";
import { Algorithm } from "../../digest/algorithms.ts";
import { fingerprint } from "../../digest/fingerprint.ts";
import type { AdoptedManifest } from "../../ledger/items/delivery-item.ts";
import type { KeyItem } from "../../ledger/items/key-item.ts";
import { Claim, type Metadata } from "../../manifest/claim.ts";
import { type Manifest, readManifest } from "../../manifest/manifest.ts";
import { failure } from "../../rules/finding.ts";
import { ArchivedError, VersionGoneError } from "../../storage/object-store.ts";
import type { Gate } from "../gate.ts";
import { observe } from "../observe.ts";
import { appendAll, emptyList } from "../pages.ts";
import { MAX_KEY_BYTES } from "../places.ts";
import { noteSkipped } from "../trail.ts";
import { waitStartOf } from "../wait.ts";
import type { HeldDelivery } from "./held-delivery.ts";
import { stopRefetching } from "./incidents.ts";
import { isSentAgain } from "./sent-again.ts";
import { firstFindings } from "./tally.ts";

/** Of a manifest's own metadata, what goes into each record. The rest stays in the manifest's pinned version. */
const MAX_METADATA_BYTES = 4096;

type Current = NonNullable<KeyItem["current"]>;

/** If the manifest has a new version, or is gone, the delivery starts again from that. */
export async function adoptManifest(held: HeldDelivery, key: string): Promise<void> {
  const { gate } = held;
  const item = await gate.ledger.keys.get(key);
  if (!item || item.generation === held.progress.seenGeneration) return;
  const { generation, current } = item;
  if (!current) return forgetManifest(held, generation);

  const { source } = held;
  const read = await readVersion(gate, source, key, current);
  if (!read) {
    await observe(gate, key);
    return adoptManifest(held, key);
  }
  const { format, claims, findings, metadata } = confined(gate, source, key, read.manifest);
  if (printOf(claims) !== undefined && (await isSentAgain(held, read.sha256))) {
    await noteSkipped(gate, { key, ...current, sha256: read.sha256 }, "unchanged");
    gate.telemetry.log("info", "manifest ignored", {
      source: source.name,
      manifest: key,
      summary: `Sent again unchanged; it was released as ${held.revision}.`,
    });
    return held.commit((commit) => {
      commit.progress.seenGeneration = generation;
    });
  }
  const { revision } = held.progress;
  const unjudgedSince = revision.pending && held.progress.manifest?.standing === "new" ? revision.openedAt : undefined;
  const manifest: AdoptedManifest = {
    key,
    version: current.version,
    sha256: read.sha256,
    format,
    generation,
    size: current.size,
    arrivedAt: current.arrivedAt,
    claims: (await appendAll(gate, emptyList(gate, held.id, "claims"), Claim, claims)).list,
    findings: firstFindings(findings),
    metadata: smallFields(metadata),
    print: printOf(claims) ?? current.version,
    standing: "new",
    refetched: false,
    waitsFrom: waitStartOf({ arrivedAt: current.arrivedAt, unjudgedSince }, source.contract.delivery.waitMs),
  };
  await rememberAlgorithms(gate, source, claims);
  await held.commit((commit) => {
    const phase = { name: "joining", page: 0 };
    const named = { name: source.name, prefix: source.prefix };
    Object.assign(commit.progress, { source: named, manifest, seenGeneration: generation, phase });
    commit.openRevision(claims.length);
  });
}

async function forgetManifest(held: HeldDelivery, generation: number): Promise<void> {
  await held.commit((commit) => {
    const { progress } = commit;
    if (progress.revision.pending) commit.supersede(commit.revision, "Its manifest was deleted before it was judged.");
    stopRefetching(commit, "its manifest was deleted");
    progress.manifest = undefined;
    progress.seenGeneration = generation;
    progress.phase = { name: "idle" };
  });
}

/** Undefined when the version has been deleted for good. */
async function readVersion(gate: Gate, source: Source, key: string, { version, size }: Current) {
  const path = key.slice(source.prefix.length);
  let sha256: string | undefined;
  async function* read() {
    const hash = createHash("sha256");
    for await (const chunk of gate.store.read({ bucket: gate.buckets.landing, key, version })) {
      hash.update(chunk);
      yield chunk;
    }
    sha256 = hash.digest("hex");
  }
  try {
    const manifest = await readManifest(
      { path, size, read },
      { contract: source.contract, controlFiles: async () => [], async *objects() {} },
    );
    return { manifest, sha256 };
  } catch (error) {
    if (error instanceof VersionGoneError) return undefined;
    if (!(error instanceof ArchivedError)) throw error;
    return { manifest: refused("unknown", path, "is in an archive storage class", "Upload it again."), sha256 };
  }
}

/** A folder can hold another source's prefix, and the prefix counts towards a key's length. */
function confined(gate: Gate, source: Source, key: string, manifest: Manifest): Manifest {
  const refuse = (cause: string) =>
    refused(
      manifest.format,
      key.slice(source.prefix.length),
      cause,
      "Correct that entry, and upload the manifest again.",
    );
  for (const { path } of manifest.claims) {
    const listed = source.prefix + path;
    const shown = JSON.stringify(path.slice(0, 200));
    if (Buffer.byteLength(listed) > MAX_KEY_BYTES)
      return refuse(`lists ${shown}, whose key would pass ${MAX_KEY_BYTES} bytes`);
    if (gate.sources.of(listed)?.name !== source.name) return refuse(`lists ${shown}, which belongs to another source`);
  }
  return manifest;
}

function refused(format: string, file: string, cause: string, nextStep: string): Manifest {
  const findings = [failure("manifest-invalid", { file, message: `${file} ${cause}.`, nextStep })];
  return { format, claims: [], findings, metadata: {} };
}

/** Only digests prove that two manifests describe the same data. */
function printOf(claims: readonly Claim[]): string | undefined {
  if (claims.length === 0 || claims.some(({ digests }) => Object.keys(digests).length === 0)) return undefined;
  return fingerprint(claims.map(({ path, digests }) => fingerprint([path, digests])).sort());
}

function smallFields(metadata: Metadata): Metadata {
  let room = MAX_METADATA_BYTES;
  const fitting = Object.entries(metadata).filter((field) => {
    const bytes = Buffer.byteLength(JSON.stringify(field));
    if (bytes > room) return false;
    room -= bytes;
    return true;
  });
  return Object.fromEntries(fitting);
}

async function rememberAlgorithms(gate: Gate, source: Source, claims: readonly Claim[]): Promise<void> {
  if (claims.length === 0) return;
  const algorithms = Algorithm.options.filter((algorithm) => claims.some(({ digests }) => algorithm in digests));
  await gate.ledger.habits.update(source.name, (habits) =>
    String(habits?.algorithms) === String(algorithms) ? undefined : { algorithms },
  );
}
