import { basename, dirname, join } from "node:path";
import { defaultContract } from "../../shared/contract/contract.ts";
import { recognise } from "../../shared/manifest/recognise.ts";
import type { DeliveryReport, VerifyReport } from "../../shared/verify/report.ts";
import { NO_CONTRACT, type VerifyOptions, verifyTree } from "../../shared/verify/verify.ts";
import { type Vantage, verifyFile, verifyManifest } from "../../shared/verify/verify-file.ts";
import { UsageError } from "../io.ts";
import { isS3Url, parseS3Url } from "../s3/s3-url.ts";
import { folderTree, localFile } from "./folder-tree.ts";
import { findManifest, kindOf, manifestFor, realLocation } from "./local-paths.ts";

export interface TargetOptions extends Pick<VerifyOptions, "contract" | "progress"> {
  /** As the user wrote it. */
  readonly manifest?: string;
  /** The embedded gate's data folder. */
  readonly local?: string;
}

/** Verifies a folder, a file or an s3:// prefix. */
export async function verifyTarget(target: string, options: TargetOptions): Promise<VerifyReport> {
  const { manifest, local, ...rest } = options;
  if (isS3Url(target)) return verifyPrefix(target, options);
  if (local !== undefined) throw new UsageError("--local goes with an s3:// URL. Leave it out for a folder or a file.");

  switch (kindOf(target)) {
    case "folder": {
      const named = manifest === undefined ? undefined : manifestFor(target, findManifest(target, manifest));
      return verifyTree(folderTree(target), { ...rest, manifest: named, now: Date.now() });
    }
    case "file":
      return verifyOneFile(realLocation(target), options);
    case "unusable":
      throw new UsageError(`There is no readable folder or file at ${target}. Check the path.`);
  }
}

async function verifyOneFile(location: string, { manifest, contract = NO_CONTRACT, progress }: TargetOptions) {
  const [folder, name] = [dirname(location), basename(location)];
  const named = manifest === undefined ? undefined : findManifest(folder, manifest);
  const recognised = recognise(name, contract);
  const isControl = recognised.kind === "control" && kindOf(join(folder, recognised.manifest)) === "file";
  const isManifest = named === undefined ? recognised.kind === "manifest" || isControl : named === location;

  const options = { contract, progress, now: Date.now() };
  const asPayload = () => verifyFile(vantagesOf(location, named), options);
  if (!isManifest) return asPayload();
  const report = await verifyManifest(folderTree(folder), isControl ? recognised.manifest : name, options);
  if (!report) return asPayload();
  if (named !== undefined || !report.deliveries.every(isRefused)) return report;
  const listed = await asPayload();
  return listed.deliveries.some(({ files }) => files.length > 0) ? listed : report;
}

function isRefused({ files, findings }: DeliveryReport): boolean {
  return files.length === 0 && findings.some(({ code }) => code === "manifest-invalid");
}

/** The file's own folder, then each above it that can be read. */
function* vantagesOf(location: string, manifest: string | undefined): Iterable<Vantage> {
  let [folder, path] = [dirname(location), basename(location)];
  do {
    yield { tree: folderTree(folder), path, manifest: manifest && manifestFor(folder, manifest) };
    if (folder === dirname(folder)) return;
    [folder, path] = [dirname(folder), `${basename(folder)}/${path}`];
  } while (kindOf(folder) === "folder");
}

async function verifyPrefix(url: string, { manifest, local, contract, progress }: TargetOptions) {
  if (local === "") throw new UsageError("--local needs a value.");
  const folder = parseS3Url(url);
  // Loaded here, so that checking a folder does not wait for the AWS SDK.
  const [{ s3Access }, { s3Tree }] = await Promise.all([import("../s3/s3-access.ts"), import("./s3-tree.ts")]);
  const access = await s3Access(local);
  const isHere = manifest !== undefined && kindOf(manifest) === "file";
  return verifyTree(s3Tree(access, folder), {
    contract: contract ?? defaultContract(NO_CONTRACT.source, folder.prefix),
    manifest: isHere ? { path: basename(manifest), ...localFile(manifest) } : manifest,
    progress,
    now: Date.now(),
  }).finally(() => access.client.destroy());
}
