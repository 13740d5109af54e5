import { Readable } from "node:stream";
import { Contract } from "../../shared/contract/contract.ts";
import { readManifest } from "../../shared/manifest/manifest.ts";
import { recognise } from "../../shared/manifest/recognise.ts";

export const SHA256 = "ab".repeat(32);
export const MD5 = "cd".repeat(16);

/** Content that is neither text nor bytes is written as indented JSON. */
export function bytesOf(content) {
  const isRaw = typeof content === "string" || content instanceof Uint8Array;
  return Buffer.from(isRaw ? content : JSON.stringify(content, null, 2));
}

function fileOf(path, content) {
  const bytes = bytesOf(content);
  return { path, size: bytes.length, read: () => Readable.from([bytes]) };
}

/** `settings` are the keys of a contract's file. */
export function contextOf(settings = {}, objects: unknown[] = []) {
  const contract = Contract.parse({ source: "lab", ...settings });
  return { contract, controlFiles: async () => [], objects: () => Readable.from(objects) };
}

export function read(path, content, settings = {}) {
  return readManifest(fileOf(path, content), contextOf(settings));
}

/** Reads a manifest of several files, from contents by path. */
export function readAmong(path, files) {
  const context = contextOf();
  const controls = Object.keys(files).filter((other) => {
    const recognised = recognise(other, context.contract);
    return recognised.kind === "control" && recognised.manifest === path;
  });
  const controlFiles = async () => controls.map((other) => fileOf(other, files[other]));
  return readManifest(fileOf(path, files[path]), { ...context, controlFiles });
}
