import { defaultContract } from "../contract/contract.ts";
import type { Claim } from "../manifest/claim.ts";
import { type ManifestFile, readManifest } from "../manifest/manifest.ts";
import { folderOf } from "../manifest/paths.ts";
import { recognise } from "../manifest/recognise.ts";
import { measure } from "../measure/measure.ts";
import { countFor, mergePlans, type Plan, planForClaim } from "../measure/measurement.ts";
import { type Finding, failure, verdictOf, warning, worstOf } from "../rules/finding.ts";
import { judgeFile, type Observation, unreadableFile } from "../rules/judge-file.ts";
import { type FileTree, UnreadableError } from "./file-tree.ts";
import { foldersAbove, type Inventory, takeInventory } from "./inventory.ts";
import type { DeliveryReport, FileReport, VerifyReport } from "./report.ts";

const contract = defaultContract("verify", "");
const isManifest = (path: string) => recognise(path, contract).kind === "manifest";
const isIgnored = (path: string) => recognise(path, contract).kind === "ignored";

export interface VerifyOptions {
  /** The one manifest to hold the tree to, in place of those found by name. It need not be in the tree. */
  readonly manifest?: ManifestFile;
}

interface Delivery {
  readonly manifest: string | null;
  readonly claims: readonly Claim[];
  /** All but those on listed files. */
  readonly findings: Finding[];
}

/** Judges every delivery in a tree. A file is measured once, however many manifests list it. */
export async function verifyTree(tree: FileTree, { manifest }: VerifyOptions = {}): Promise<VerifyReport> {
  const inventory = await takeInventory(tree);
  const deliveries: Delivery[] = [];
  if (manifest) deliveries.push(await readDelivery(manifest.path, async () => manifest));
  else for (const path of inventory.paths.filter(isManifest)) deliveries.push(await readDelivery(path, inventory.file));

  const observations = new Map<string, Observation>();
  for (const [path, plan] of plansOf(deliveries)) observations.set(path, await observe(inventory, path, plan));

  const isUnlisted = (path: string) =>
    !observations.has(path) && path !== manifest?.path && !isManifest(path) && !isIgnored(path);
  const strays = reportUnlisted(inventory.paths.filter(isUnlisted), inventory, deliveries);
  if (deliveries.length === 0) strays.unshift(manifestMissing());
  if (strays.length > 0) deliveries.push({ manifest: null, claims: [], findings: strays });

  const reports = deliveries.map((delivery) => judge(delivery, observations));
  return { verdict: worstOf(reports.map(({ verdict }) => verdict)), deliveries: reports };
}

async function readDelivery(path: string, open: Inventory["file"]): Promise<Delivery> {
  try {
    const file = await open(path);
    if (!file) throw new UnreadableError("it is no longer there");
    const { claims, findings } = await readManifest(
      { path, size: file.size, read: () => file.read() },
      { contract, controlFiles: async () => [], async *objects() {} },
    );
    return { manifest: path, claims, findings };
  } catch (error) {
    if (!(error instanceof UnreadableError)) throw error;
    return { manifest: path, claims: [], findings: [unreadableFile(path, error.message)] };
  }
}

function plansOf(deliveries: readonly Delivery[]): Map<string, Plan> {
  const plans = new Map<string, Plan>();
  for (const claim of deliveries.flatMap(({ claims }) => claims)) {
    const [earlier, plan] = [plans.get(claim.path), planForClaim(claim)];
    plans.set(claim.path, earlier ? mergePlans(earlier, plan) : plan);
  }
  return plans;
}

async function observe(inventory: Inventory, path: string, plan: Plan): Promise<Observation> {
  try {
    const file = await inventory.file(path);
    return file ? { kind: "measured", measurement: await measure(file.read(), plan) } : { kind: "absent" };
  } catch (error) {
    if (!(error instanceof UnreadableError)) throw error;
    return { kind: "unreadable", cause: error.message };
  }
}

/** Adds each file's finding to the nearest delivery above it, and gives those that have none. */
function reportUnlisted(paths: readonly string[], inventory: Inventory, deliveries: readonly Delivery[]): Finding[] {
  const byFolder = new Map<string, Delivery>();
  for (const delivery of deliveries.toReversed()) {
    const folder = folderOf(delivery.manifest ?? "");
    if (byFolder.get(folder)?.claims.length !== 0) byFolder.set(folder, delivery);
  }
  const strays: Finding[] = [];
  for (const path of paths) {
    const [nearest] = [...foldersAbove(path)].flatMap((folder) => byFolder.get(folder) ?? []);
    const findings = nearest?.findings ?? strays;
    const obstacle = inventory.obstacleAt(path);
    // With no manifest, or an invalid one, the run fails already, and naming every file would bury the cause.
    const isNews = nearest ? nearest.claims.length > 0 : deliveries.length > 0;
    if (obstacle !== undefined) findings.push(unreadableFile(path, obstacle));
    else if (isNews) findings.push(unlistedFile(path));
  }
  return strays;
}

function judge(delivery: Delivery, observations: ReadonlyMap<string, Observation>): DeliveryReport {
  const onFiles: Finding[] = [];
  const files = delivery.claims.map((claim): FileReport => {
    const observation = observations.get(claim.path) ?? { kind: "absent" };
    const findings = judgeFile(claim, observation);
    onFiles.push(...findings);
    const judged = { path: claim.path, verdict: verdictOf(findings) };
    if (observation.kind !== "measured") return judged;
    const { size, digests } = observation.measurement;
    const count = countFor(claim, observation.measurement);
    return { ...judged, size, digests, ...(count && "records" in count ? count : {}) };
  });
  const findings = onFiles.concat(delivery.findings);
  return { manifest: delivery.manifest, verdict: verdictOf(findings), files, findings };
}

function unlistedFile(file: string): Finding {
  return warning("file-unlisted", {
    file,
    message: `No manifest lists ${file}, so it was not checked and would not be released.`,
    nextStep: "Ask the producer to list it, or remove it.",
  });
}

function manifestMissing(): Finding {
  return failure("manifest-missing", {
    message: "No manifest was found, so nothing was checked.",
    nextStep: "Add a manifest.json, datapackage.json, SHA256SUMS or FILE.sha256, or name another with --manifest.",
  });
}
