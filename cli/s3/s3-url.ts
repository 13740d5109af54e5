import { UsageError } from "../io.ts";

export interface S3Folder {
  readonly bucket: string;
  /** Empty, or with its closing slash. */
  readonly prefix: string;
}

export const isS3Url = (text: string) => /^s3:\/\//i.test(text);

export const urlOf = ({ bucket, prefix }: S3Folder) => `s3://${bucket}/${prefix}`;

/** Nothing is percent-decoded: as for the AWS CLI, what follows the bucket is the key itself. */
export function parseS3Url(url: string): S3Folder {
  const [, bucket, folder = ""] = /^s3:\/\/([\w.-]+)(?:\/(.*))?$/is.exec(url) ?? [];
  if (bucket === undefined) throw new UsageError(`${url} names no bucket. Write it as s3://BUCKET/FOLDER.`);
  return { bucket, prefix: folder === "" || folder.endsWith("/") ? folder : `${folder}/` };
}
