import type { StoredObject } from "./catalog.ts";
import type { Headers } from "./request.ts";
import { notImplemented, S3Error } from "./s3-error.ts";

export function checkWriteConditions(headers: Headers, current: StoredObject | undefined): void {
  const { "if-match": match, "if-none-match": noneMatch } = headers;
  if (noneMatch !== undefined) {
    if (noneMatch !== "*") throw notImplemented("If-None-Match on a write with any value but *");
    if (current) throw preconditionFailed();
  }
  if (match !== undefined) {
    if (!current) throw new S3Error("NoSuchKey", "The specified key does not exist.");
    if (!hasEtag(current, match)) throw preconditionFailed();
  }
}

/** Throws where a read must fail, and is false where it must answer "not modified". */
export function meetsReadConditions(headers: Headers, object: StoredObject, prefix = ""): boolean {
  const match = headers[`${prefix}if-match`];
  const noneMatch = headers[`${prefix}if-none-match`];
  // HTTP dates have whole seconds. An absent or malformed one is NaN, which no comparison holds for.
  const modifiedAt = Math.floor(Date.parse(object.modifiedAt) / 1000) * 1000;
  const dateIn = (name: string): number => Date.parse(headers[prefix + name] ?? "");

  if (match === undefined ? modifiedAt > dateIn("if-unmodified-since") : !hasEtag(object, match)) {
    throw preconditionFailed();
  }
  return !(noneMatch === undefined ? modifiedAt <= dateIn("if-modified-since") : hasEtag(object, noneMatch));
}

export function preconditionFailed(): S3Error {
  return new S3Error("PreconditionFailed", "At least one of the request's conditions did not hold.");
}

function hasEtag({ content }: StoredObject, list: string): boolean {
  return list.split(",").some((etag) => ["*", content.etag].includes(etag.trim().replaceAll('"', "")));
}
