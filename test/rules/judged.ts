import { loadContracts } from "../../shared/contract/sources.ts";
import { sha256Hex } from "../../shared/digest/fingerprint.ts";
import { verifyTree } from "../../shared/verify/verify.ts";

/** A Wednesday. */
export const NOW = Date.parse("2026-03-04T12:00:00Z");

export function contractOf(keys) {
  const text = typeof keys === "string" ? keys : JSON.stringify({ source: "lab", ...keys });
  return loadContracts([{ name: "lab.yaml", text }], { allowLoopback: false })[0].contract;
}

export function treeOf(files) {
  return {
    async *list() {
      yield* Object.keys(files).map((path) => ({ path }));
    },
    file: async (path) => ({
      size: Buffer.byteLength(files[path]),
      async *read() {
        yield Buffer.from(files[path]);
      },
    }),
  };
}

/** `all` is said of every file, and `each` of one, by its path. */
export function withManifest(files, all = {}, each = {}) {
  const listed = Object.entries(files).map(([path, body]) => ({ path, sha256: sha256Hex(body), ...each[path] }));
  return { ...files, "manifest.json": JSON.stringify({ ...all, files: listed }) };
}

/** The report on a tree's one delivery. */
export async function judged(files, keys = undefined) {
  const { deliveries } = await verifyTree(treeOf(files), { contract: keys && contractOf(keys), now: NOW });
  return deliveries[0];
}

export const outline = ({ findings }) =>
  findings.map(({ severity, code, column }) => [severity, code, ...(column ? [column] : [])].join(" "));
export const messages = ({ findings }) => findings.map(({ message }) => message);
