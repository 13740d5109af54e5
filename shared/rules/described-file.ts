import { algorithmsOf } from "../digest/algorithms.ts";
import type { Claim, Metadata } from "../manifest/claim.ts";
import { fold } from "../manifest/fields.ts";
import { folderOf } from "../manifest/paths.ts";
import type { Value } from "./value.ts";

/** A field's value, and whether it is said of this file alone or of all the manifest's. */
export interface Stated {
  readonly name: string;
  readonly value: Value;
  readonly isOwn: boolean;
}

/** What a manifest says of one file, after corrections. */
export interface DescribedFile {
  readonly path: string;
  /** Its own metadata, apart from its claims. */
  readonly own: readonly Stated[];
  field(name: string): Stated | undefined;
}

export const CLAIMED_FIELDS = ["path", "size", "checksum", "record_count", "source_url"];

/** A null or an empty text is a field left out. */
export function statedIn(metadata: Readonly<Record<string, Value | undefined>>, isOwn: boolean): Map<string, Stated> {
  const stated = new Map<string, Stated>();
  for (const [name, value] of Object.entries(metadata)) {
    if (value !== undefined && value !== null && value !== "") stated.set(fold(name), { name, value, isOwn });
  }
  return stated;
}

export function describeFile(claim: Claim, metadata: Metadata, common: ReadonlyMap<string, Stated>): DescribedFile {
  const { path, size, records, sourceUrl, digests, composite } = claim;
  const algorithm = algorithmsOf(digests).at(-1);
  const checksum = algorithm
    ? `${algorithm}:${digests[algorithm]}`
    : composite && `${composite.algorithm}:${composite.digest}`;
  const claimed = statedIn({ path, size, checksum, record_count: records, source_url: sourceUrl }, true);
  const own = statedIn(metadata, true);
  const claimKeys = CLAIMED_FIELDS.map(fold);
  return {
    path,
    own: [...own.values()],
    field(name) {
      const key = fold(name);
      // A manifest's own `size`, say, is that of the whole.
      return claimKeys.includes(key) ? claimed.get(key) : (own.get(key) ?? common.get(key));
    },
  };
}

/** The value in the innermost folder named `key=value`, with Hive's escapes undone. */
export function partitionValue(path: string, key: string): string | undefined {
  const start = `${key.toLowerCase()}=`;
  const folder = folderOf(path)
    .split("/")
    .findLast((name) => name.toLowerCase().startsWith(start));
  const value = folder
    ?.slice(start.length)
    .replace(/(%[0-9a-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
  return value === "" || value === "__HIVE_DEFAULT_PARTITION__" ? undefined : value;
}
