import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { ManifestFile } from "../../shared/manifest/manifest.ts";
import { UsageError } from "../io.ts";
import { localFile, pathWithin } from "./folder-tree.ts";

export function kindOf(location: string): "file" | "folder" | "unusable" {
  try {
    accessSync(location, constants.R_OK);
    const stats = statSync(location);
    if (stats.isDirectory()) return "folder";
    return stats.isFile() ? "file" : "unusable";
  } catch {
    return "unusable";
  }
}

export function requireFolder(folder: string): void {
  if (kindOf(folder) !== "folder") throw new UsageError(`There is no readable folder at ${folder}. Check the path.`);
}

/** With the links in its folder's path followed, but not the file itself, whose own name is the one that is listed. */
export function realLocation(file: string): string {
  return join(realpathSync(dirname(file)), basename(file));
}

/** What `--manifest` names: looked for from the working directory, then in the folder. */
export function findManifest(folder: string, given: string): string {
  const location = [given, join(folder, given)].find((candidate) => kindOf(candidate) === "file");
  if (location === undefined) throw new UsageError(`There is no readable file at ${given}. Check --manifest.`);
  return realLocation(location);
}

/** A manifest that lies outside the folder stands at its top. */
export function manifestFor(folder: string, location: string): ManifestFile {
  return { path: pathWithin(realpathSync(folder), location) ?? basename(location), ...localFile(location) };
}
