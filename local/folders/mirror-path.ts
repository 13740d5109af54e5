import { existsSync } from "node:fs";
import { lstat, mkdir } from "node:fs/promises";
import path from "node:path";
import { sha256Hex } from "../../shared/digest/fingerprint.ts";
import { hasCode } from "../start-error.ts";

/** For keys that cannot be paths. */
const RENAMED = "_renamed";
const MAX_NAME_BYTES = 255;

const UNSAFE = process.platform === "win32" ? /[\p{Cc}\\<>:"|?*]|[. ]$/u : /\p{Cc}/u;

function isPlainName(name: string): boolean {
  return !["", ".", ".."].includes(name) && Buffer.byteLength(name) <= MAX_NAME_BYTES && !UNSAFE.test(name);
}

function isPlain(key: string): boolean {
  const names = key.split("/");
  return names.every(isPlainName) && names[0]?.toLowerCase() !== RENAMED;
}

function renamedPath(key: string): string {
  const ending = key.slice(key.lastIndexOf("/") + 1).slice(-100);
  return `${RENAMED}/${sha256Hex(key).slice(0, 16)}-${ending.replace(/[^\w.-]/g, "_")}`;
}

/** Where a key's file is, or is about to be. */
export function mirroredFile(root: string, key: string): string {
  const renamed = path.join(root, renamedPath(key));
  return isPlain(key) && !existsSync(renamed) ? path.join(root, key) : renamed;
}

/**
 * Where a key's file is to go, with its folders made: the key itself, if that is a safe path and it is free.
 * Otherwise a name of its own, which ends as the key does, so that the file still opens in the right program.
 */
export async function freePathFor(root: string, key: string): Promise<string> {
  if (isPlain(key) && (await makeFoldersFor(root, key)) && (await kindOf(path.join(root, key))) === "absent")
    return key;

  const renamed = renamedPath(key);
  if (await makeFoldersFor(root, renamed)) return renamed;
  throw new Error(`${path.join(root, RENAMED)} is not a folder. Delete it.`);
}

/** False if a file or a link is in the way. */
export async function makeFoldersFor(root: string, file: string): Promise<boolean> {
  await mkdir(root, { recursive: true });
  let folder = root;
  for (const name of file.split("/").slice(0, -1)) {
    folder = path.join(folder, name);
    const kind = await kindOf(folder);
    if (kind === "absent") await mkdir(folder);
    else if (kind !== "folder") return false;
  }
  return true;
}

export async function kindOf(entry: string): Promise<"absent" | "file" | "folder" | "unusable"> {
  try {
    const stats = await lstat(entry);
    if (stats.isDirectory()) return "folder";
    return stats.isFile() ? "file" : "unusable";
  } catch (error) {
    if (hasCode(error, "ENOENT")) return "absent";
    if (hasCode(error, "ENAMETOOLONG", "ENOTDIR", "EINVAL")) return "unusable";
    throw error;
  }
}
