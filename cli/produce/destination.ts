import { RECEIPTS_PREFIX } from "../../shared/contract/contract.ts";
import { CANARY } from "../../shared/contract/sources.ts";
import { UsageError } from "../io.ts";
import type { GateOptions } from "../review/gate-options.ts";
import { landingBucket, type S3Access, s3Access } from "../s3/s3-access.ts";
import { isS3Url, parseS3Url, type S3Folder } from "../s3/s3-url.ts";

export interface Destination extends S3Folder {
  readonly access: S3Access;
}

/** A folder of a gate's landing bucket, or of any bucket by its URL. */
export async function destinationOf(to: string, gate: GateOptions): Promise<Destination> {
  if (isS3Url(to)) {
    if (gate.stack !== undefined) throw new UsageError("The URL names the bucket already. Leave out --stack.");
    if (gate.local === "") throw new UsageError("--local needs a value.");
    return { ...parseS3Url(to), access: await s3Access(gate.local) };
  }
  const prefix = to.replace(/\/?$/, "/");
  if (/(^|\/)\.{0,2}\/|[\\\p{Cc}]/u.test(prefix)) {
    throw new UsageError(
      '--to must be SOURCE/FOLDER, with no leading slash, "..", "//" or back-slash, or an s3:// URL.',
    );
  }
  const reserved = [RECEIPTS_PREFIX, CANARY.prefix].find((folder) => prefix.startsWith(folder));
  if (reserved) throw new UsageError(`${reserved} is reserved. Start --to with the source's folder.`);
  return { ...(await landingBucket(gate)), prefix };
}
