import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { loadContracts } from "../../shared/contract/sources.ts";
import type { ManifestFile } from "../../shared/manifest/manifest.ts";
import { readContractFile } from "../../shared/storage/contract-files.ts";
import { verifyTree } from "../../shared/verify/verify.ts";
import { type Io, UsageError } from "../io.ts";
import { folderTree, localFile, pathWithin } from "./folder-tree.ts";
import { reportLines } from "./report-text.ts";

export interface VerifyFlags {
  readonly contract?: string;
  readonly manifest?: string;
  readonly json?: boolean;
}

export async function runVerify(folder: string, flags: VerifyFlags, io: Io): Promise<void> {
  if (folder.startsWith("s3://") || kindOf(folder) === "file") {
    throw new UsageError(`${folder} is not a folder. Give the folder that holds the manifest and its files.`);
  }
  if (kindOf(folder) !== "folder") throw new UsageError(`There is no readable folder at ${folder}. Check the path.`);

  // Nothing is fetched here, so a contract for the embedded gate is as good as any.
  const contracts = flags.contract === undefined ? [] : [readContractFile(flags.contract)];
  const [source] = loadContracts(contracts, { allowLoopback: true });
  const manifest = flags.manifest === undefined ? undefined : namedManifest(folder, flags.manifest);
  const report = await verifyTree(folderTree(folder), { manifest });

  if (flags.json) io.json({ ...report, source: source?.name, contractVersion: source?.contractVersion });
  else for (const line of reportLines(report, io.colors)) io.out(line);
  io.setExitCode(report.verdict === "fail" ? 1 : 0);
}

/** Looked for from the working directory, then in the folder. One that lies outside stands at the folder's top. */
function namedManifest(folder: string, given: string): ManifestFile {
  const location = [given, join(folder, given)].find((candidate) => kindOf(candidate) === "file");
  if (location === undefined) throw new UsageError(`There is no readable file at ${given}. Check --manifest.`);
  const name = basename(location);
  const path = pathWithin(realpathSync(folder), join(realpathSync(dirname(location)), name)) ?? name;
  return { path, ...localFile(location) };
}

function kindOf(location: string): "file" | "folder" | "unusable" {
  try {
    accessSync(location, constants.R_OK);
    const stats = statSync(location);
    if (stats.isDirectory()) return "folder";
    return stats.isFile() ? "file" : "unusable";
  } catch {
    return "unusable";
  }
}
