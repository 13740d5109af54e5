import { sha256Hex } from "../digest/fingerprint.ts";
import type { Claim } from "./claim.ts";
import { MalformedError } from "./document.ts";
import { nameOf } from "./paths.ts";
import type { LoadedFile, ManifestContext, ManifestFile } from "./reading.ts";

const MIB = 1024 * 1024;
export const MAX_MANIFEST_MIB = 64;
const MAX_CONTROL_FILES = 32;
const MAX_CONTROL_MIB = 128;

export function checkSize(path: string, bytes: number, maxMib: number): void {
  if (bytes <= maxMib * MIB) return;
  const cause = `it is larger than the ${maxMib} MiB that such a manifest may be; split the delivery`;
  throw new MalformedError(cause, undefined, path);
}

export async function load(file: ManifestFile, maxMib: number): Promise<LoadedFile> {
  checkSize(file.path, file.size, maxMib);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of file.read()) {
    size += chunk.length;
    checkSize(file.path, size, maxMib);
    chunks.push(chunk);
  }
  return { path: file.path, content: Buffer.concat(chunks) };
}

/** By name, and in order of name, so that findings do not depend on the order of arrival. */
export async function loadControlFiles(context: ManifestContext): Promise<Map<string, LoadedFile>> {
  const files = (await context.controlFiles()).toSorted((a, b) => (a.path < b.path ? -1 : 1));
  if (files.length > MAX_CONTROL_FILES) throw new MalformedError(`it has more than ${MAX_CONTROL_FILES} control files`);
  if (files.reduce((bytes, { size }) => bytes + size, 0) > MAX_CONTROL_MIB * MIB) {
    throw new MalformedError(`its control files take more than ${MAX_CONTROL_MIB} MiB; split the delivery`);
  }
  const loaded = new Map<string, LoadedFile>();
  for (const file of files) loaded.set(nameOf(file.path), await load(file, MAX_MANIFEST_MIB));
  return loaded;
}

/** Ties the other claims to the bytes that they were read from: if this file is replaced, they no longer pass. */
export function claimAsRead({ path, content }: LoadedFile, role: Claim["role"]): Claim {
  return { path, digests: { sha256: sha256Hex(content) }, role };
}
