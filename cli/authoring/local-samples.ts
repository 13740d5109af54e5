import { basename } from "node:path";
import type { SampleFile } from "../../shared/authoring/suggest/read-rows.ts";
import type { Claim } from "../../shared/manifest/claim.ts";
import { readDeliveries, survey } from "../../shared/verify/deliveries.ts";
import { type TreeFile, UnreadableError } from "../../shared/verify/file-tree.ts";
import { takeInventory } from "../../shared/verify/inventory.ts";
import { NO_CONTRACT } from "../../shared/verify/verify.ts";
import { UsageError } from "../io.ts";
import { folderTree, localFile } from "../verify/folder-tree.ts";
import { kindOf } from "../verify/local-paths.ts";

/** One file, or a folder's files but for manifests and what is ignored. */
export async function localSamples(location: string): Promise<SampleFile[]> {
  const kind = kindOf(location);
  if (kind === "unusable") throw new UsageError(`There is no readable folder or file at ${location}. Check the path.`);
  if (kind === "file") return [sampleOf(localFile(location), { path: basename(location), digests: {} })];

  const inventory = await takeInventory(folderTree(location));
  const surveyed = survey(inventory, NO_CONTRACT);
  // A manifest may state a file's dialect, or that it is no payload.
  const deliveries = await readDeliveries(surveyed, surveyed.manifests);
  const claims = new Map(deliveries.flatMap(({ claims }) => claims.map((claim) => [claim.path, claim] as const)));
  const samples: SampleFile[] = [];
  for (const path of inventory.paths) {
    const claim = claims.get(path) ?? { path, digests: {} };
    if (surveyed.kindOf(path) !== "file" || claim.role !== undefined) continue;
    const file = await inventory.file(path).catch((cause: unknown) => {
      if (!(cause instanceof UnreadableError)) throw cause;
      throw new UsageError(`${path} cannot be read: ${cause.message}. Mend it, or take it out of the folder.`, {
        cause,
      });
    });
    if (file) samples.push(sampleOf(file, claim));
  }
  return samples;
}

function sampleOf(file: TreeFile, claim: Claim): SampleFile {
  return { claim, size: file.size, read: () => file.read(), readRange: (start, end) => file.read({ start, end }) };
}
