import type { Reply, S3Request } from "./request.ts";
import { notImplemented, S3Error } from "./s3-error.ts";
import type { Service } from "./service.ts";
import { xmlReply } from "./xml.ts";

/** The buckets are configured, not created, so they have no date of their own. */
const CREATION_DATE = new Date(0).toISOString();

export function listBuckets(_request: S3Request, { buckets }: Service): Reply {
  const Bucket = buckets.toSorted().map((Name) => ({ Name, CreationDate: CREATION_DATE }));
  return xmlReply("ListAllMyBucketsResult", { Buckets: { Bucket } });
}

export function createBucket({ bucket }: S3Request, { buckets }: Service): never {
  if (!buckets.includes(bucket)) throw notImplemented(`new buckets. It has ${buckets.join(", ")}`);
  throw new S3Error("BucketAlreadyOwnedByYou", "The bucket exists, and is yours.");
}

export function headBucket(_request: S3Request, { region }: Service): Reply {
  return { headers: { "x-amz-bucket-region": region } };
}

export function getBucketLocation(_request: S3Request, { region }: Service): Reply {
  return xmlReply("LocationConstraint", region === "us-east-1" ? "" : region);
}

export function getBucketVersioning(): Reply {
  return xmlReply("VersioningConfiguration", { Status: "Enabled" });
}
