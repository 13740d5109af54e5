import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { inParallel } from "../../async/in-parallel.ts";
import type { AdoptedManifest } from "../../ledger/items/delivery-item.ts";
import { readManifest } from "../../manifest/manifest.ts";
import type { Manifest, ManifestContext, ManifestFile } from "../../manifest/reading.ts";
import { failure } from "../../rules/finding.ts";
import { pathsOf } from "../../rules/locate.ts";
import { ArchivedError, VersionGoneError } from "../../storage/object-store.ts";
import { MAX_KEY_BYTES } from "../places.ts";
import type { HeldDelivery } from "./held-delivery.ts";
import type { Listed } from "./landing-folder.ts";
import { listParts, partsOf } from "./manifest-parts.ts";

export interface ReadManifest extends Manifest, Pick<AdoptedManifest, "sha256" | "parts"> {}

/** Reads a pinned manifest, and whatever else its format asks for. Undefined when a version was deleted for good. */
export async function readPinnedManifest(
  held: HeldDelivery,
  pinned: Listed & { size: number },
): Promise<ReadManifest | undefined> {
  const { gate, source } = held;
  const bucket = gate.buckets.landing;
  const pathOf = (key: string) => key.slice(source.prefix.length);
  const describe = (objects: readonly Listed[]) =>
    inParallel(objects, gate.tuning.concurrency, async ({ key, version }) => ({
      ...(await gate.store.describe({ bucket, key, version })),
      path: pathOf(key),
      read: () => gate.store.read({ bucket, key, version }),
    }));

  const seen: Pick<ReadManifest, "sha256" | "parts"> = {};
  async function parts(kind: "control" | "batch"): Promise<Listed[]> {
    const objects = await listParts(held, kind);
    seen.parts = partsOf(kind, objects);
    return objects;
  }
  const file: ManifestFile = {
    path: pathOf(pinned.key),
    size: pinned.size,
    async *read() {
      const hash = createHash("sha256");
      for await (const chunk of gate.store.read({ bucket, key: pinned.key, version: pinned.version })) {
        hash.update(chunk);
        yield chunk;
      }
      seen.sha256 = hash.digest("hex");
    },
  };
  const context: ManifestContext = {
    contract: source.contract,
    controlFiles: async () => describe(await parts("control")),
    async *objects() {
      yield* await describe(source.contract.manifest.marker === undefined ? [pinned] : await parts("batch"));
    },
  };
  try {
    return { ...confined(held, file.path, await readManifest(file, context)), ...seen };
  } catch (error) {
    if (error instanceof VersionGoneError) return undefined;
    if (!(error instanceof ArchivedError)) throw error;
    return {
      ...refused("unknown", file.path, "is in an archive storage class, whole or in part", "Upload it again."),
      ...seen,
    };
  }
}

/** A folder can hold another source's prefix, and the prefix counts towards a key's length. */
function confined({ gate, source }: HeldDelivery, file: string, manifest: Manifest): Manifest {
  const problemWith = (path: string) => {
    const key = source.prefix + path;
    if (Buffer.byteLength(key) > MAX_KEY_BYTES) return `whose key would pass ${MAX_KEY_BYTES} bytes`;
    return gate.sources.of(key)?.name === source.name ? undefined : "which belongs to another source";
  };
  for (const claim of manifest.claims) {
    const [path, ...otherPaths] = pathsOf(claim).filter((spelling) => !problemWith(spelling));
    if (path === undefined) {
      const cause = `lists ${JSON.stringify(claim.path.slice(0, 200))}, ${problemWith(claim.path)}`;
      return refused(manifest.format, file, cause, "Correct that entry, and upload the manifest again.");
    }
    if (claim.otherPaths) Object.assign(claim, { path, otherPaths });
  }
  return manifest;
}

function refused(format: string, file: string, cause: string, nextStep: string): Manifest {
  const findings = [failure("manifest-invalid", { file, message: `${file} ${cause}.`, nextStep })];
  return { format, claims: [], findings, metadata: {} };
}
