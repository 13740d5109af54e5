import { Readable } from "node:stream";
import { readManifest } from "../../shared/manifest/manifest.ts";

export const SHA256 = "ab".repeat(32);
export const MD5 = "cd".repeat(16);

/** Content that is neither text nor bytes is written as indented JSON. */
export function read(path, content) {
  const isRaw = typeof content === "string" || content instanceof Uint8Array;
  const bytes = Buffer.from(isRaw ? content : JSON.stringify(content, null, 2));
  return readManifest({ path, size: bytes.length, read: () => Readable.from([bytes]) });
}
