import { folderOf, nameOf } from "../manifest/paths.ts";
import { failure } from "../rules/finding.ts";
import { locate, pathsOf } from "../rules/locate.ts";
import { type Delivery, readDeliveries, survey, withoutPayload } from "./deliveries.ts";
import type { FileTree, FolderFilter } from "./file-tree.ts";
import { foldersAbove, type Inventory, takeInventory } from "./inventory.ts";
import { judgeDeliveries, located } from "./judge-deliveries.ts";
import { NO_PROGRESS } from "./progress.ts";
import type { DeliveryReport, VerifyReport } from "./report.ts";
import { NO_CONTRACT, reportOf, type VerifyOptions } from "./verify.ts";

// One file may lie among a whole disk of others, so these list only the folders that they need, and call no file unlisted.

/** Judges the delivery of one manifest at the top of a tree. Undefined if the file is ignorable. */
export async function verifyManifest(
  tree: FileTree,
  path: string,
  options: VerifyOptions,
): Promise<VerifyReport | undefined> {
  const { contract = NO_CONTRACT, now, progress = NO_PROGRESS } = options;
  const read = await readDeliveries(survey(await takeInventory(tree, () => false), contract), [path]);
  if (read.length === 0) return undefined;
  const inventory = await takeInventory(tree, foldersOf(read));
  const deliveries = read.map((delivery) => located(delivery, inventory));
  return reportOf(await judgeDeliveries(survey(inventory, contract), deliveries, { now, progress }));
}

/** A folder above a file, and the file's path from there. */
export interface Vantage {
  readonly tree: FileTree;
  readonly path: string;
  readonly manifest?: VerifyOptions["manifest"];
}

/** Holds one file to the manifests of the first folder in which any lists it. */
export async function verifyFile(vantages: Iterable<Vantage>, options: VerifyOptions): Promise<VerifyReport> {
  const { contract = NO_CONTRACT, now, progress = NO_PROGRESS } = options;
  let nearest: { path: string; unusable: DeliveryReport[] } | undefined;

  for (const { tree, path, manifest } of vantages) {
    const inventory = await takeInventory(tree, (folder) => path.startsWith(folder));
    const surveyed = survey(inventory, contract);
    const atTop = surveyed.manifests.filter((other) => folderOf(other) === "");
    const read = await readDeliveries(surveyed, manifest === undefined ? atTop : [manifest]);
    const listing = read
      .flatMap((delivery) => narrowed(delivery, path, inventory))
      .map((each) => located(each, inventory));
    if (listing.length > 0) return reportOf(await judgeDeliveries(surveyed, listing, { now, progress }));

    // Where a manifest beside the file cannot be read, that is likely why none lists it.
    const unusable = withoutPayload(read).filter(({ claims }) => claims.length === 0);
    nearest ??= { path, unusable: await judgeDeliveries(surveyed, unusable, { now, progress: NO_PROGRESS }) };
  }
  const file = nameOf(nearest?.path ?? "");
  const missing = failure("manifest-missing", {
    file,
    message: `No manifest beside or above ${file} lists it, so it was not checked.`,
    nextStep: "Name its manifest with --manifest. If it is a manifest itself, verify its folder with that option.",
  });
  return reportOf(nearest?.unusable ?? [], [missing]);
}

/** What a delivery says of one file, and of the control files beside its manifest. Empty if it does not list it. */
function narrowed({ claims, payload: _, ...delivery }: Delivery, path: string, inventory: Inventory): Delivery[] {
  const own = claims.filter((claim) => locate(claim, inventory.has).claim.path === path);
  const control = claims.filter((claim) => claim.role && folderOf(claim.path) === "" && !own.includes(claim));
  const isPart = claims.some((claim) => !claim.role && !own.includes(claim));
  return own.length > 0 ? [{ ...delivery, claims: [...own, ...control], isPart }] : [];
}

function foldersOf(deliveries: readonly Delivery[]): FolderFilter {
  const paths = deliveries.flatMap(({ claims }) => claims.flatMap(pathsOf));
  const listed = new Set(paths.flatMap((path) => [...foldersAbove(path)]));
  return (folder) =>
    listed.has(folder) || deliveries.some(({ payload }) => payload && folder.startsWith(payload.prefix));
}
