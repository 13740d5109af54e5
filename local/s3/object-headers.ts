import type { Headers } from "./request.ts";
import { S3Error } from "./s3-error.ts";

const USER_METADATA = "x-amz-meta-";
const MAX_USER_METADATA_BYTES = 2048;

/** Kept with an object, and replaceable in a read by a `response-` parameter. */
export const CONTENT_HEADERS = [
  "cache-control",
  "content-disposition",
  "content-encoding",
  "content-language",
  "content-type",
  "expires",
];

/** The headers of a write that its object keeps. */
export function headersToKeep(headers: Headers): Headers {
  const metadata = Object.entries(headers).filter(([name]) => name.startsWith(USER_METADATA));
  if (metadata.flat().join("").length - metadata.length * USER_METADATA.length > MAX_USER_METADATA_BYTES) {
    throw new S3Error("MetadataTooLarge", `User metadata may have at most ${MAX_USER_METADATA_BYTES} bytes.`);
  }
  const kept: Record<string, string> = { "content-type": "binary/octet-stream", ...Object.fromEntries(metadata) };
  for (const name of CONTENT_HEADERS) {
    const value = name === "content-encoding" ? withoutAwsChunked(headers[name]) : headers[name];
    if (value) kept[name] = value;
  }
  return kept;
}

/** That coding describes the request, not the object. */
function withoutAwsChunked(codings = ""): string {
  return codings
    .split(",")
    .filter((coding) => coding.trim() !== "aws-chunked")
    .join(",")
    .trim();
}
