import { z } from "zod";
import type { ObjectName } from "../../shared/storage/object-store.ts";
import type { StoredObject } from "./catalog.ts";
import { checksumElement, checksumHeaders, checksumOf, parseChecksumAlgorithm } from "./checksums.ts";
import { checkWriteConditions, meetsReadConditions, preconditionFailed } from "./conditions.ts";
import type { ByteRange } from "./disk.ts";
import { CONTENT_HEADERS, headersToKeep } from "./object-headers.ts";
import { MAX_TRANSFER_BYTES, openPayload, readXml } from "./payload.ts";
import { checkedKey, type Headers, parseObjectPath, type Reply, splitOnce } from "./request.ts";
import { notImplemented, S3Error } from "./s3-error.ts";
import { requireBucket, type Service } from "./service.ts";
import type { SignedRequest } from "./signature.ts";
import { type Elements, xmlReply } from "./xml.ts";

const Deletion = z.object({
  Delete: z.object({
    Object: z.array(z.looseObject({ Key: z.string().min(1), VersionId: z.string().optional() })).max(1000),
    Quiet: z.string().optional(),
  }),
});

export async function putObject(request: SignedRequest, { disk, catalog }: Service): Promise<Reply> {
  const headers = headersToKeep(request.headers);
  const payload = await openPayload(request);
  const draft = await disk.write(payload.chunks);
  const { id, content } = await catalog.put(request, {
    ...payload.sums(),
    headers,
    draft,
    event: "ObjectCreated:Put",
    check: (current) => checkWriteConditions(request.headers, current),
  });
  return { headers: { etag: `"${content.etag}"`, "x-amz-version-id": id, ...checksumHeaders(content.checksum) } };
}

/** Also HeadObject. */
export async function getObject(request: SignedRequest, { disk, catalog }: Service): Promise<Reply> {
  const object = catalog.find(request, request.query.versionId);
  const { body, etag, checksum } = object.content;
  const identity = {
    etag: `"${etag}"`,
    "last-modified": new Date(object.modifiedAt).toUTCString(),
    "x-amz-version-id": object.id,
  };
  if (!meetsReadConditions(request.headers, object)) return { status: 304, headers: identity };

  const range = parseRange(request.headers.range, body.size);
  const headers: Record<string, string | number> = {
    ...object.content.headers,
    ...identity,
    ...(range && { "content-range": `bytes ${range.start}-${range.end - 1}/${body.size}` }),
    ...(!range && request.headers["x-amz-checksum-mode"] === "ENABLED" && checksumHeaders(checksum)),
    "accept-ranges": "bytes",
  };
  for (const name of CONTENT_HEADERS) {
    const override = request.query[`response-${name}`];
    if (override !== undefined) headers[name] = Buffer.from(override).toString("latin1");
  }
  headers["content-length"] = range ? range.end - range.start : body.size;
  return { status: range ? 206 : 200, headers, body: request.method === "GET" ? await disk.read(body, range) : "" };
}

export async function copyObject(request: SignedRequest, service: Service): Promise<Reply> {
  const { disk, catalog } = service;
  const { object: source, isOwnCurrentVersion } = findCopySource(request, service);
  const { body, etag, checksum, headers } = source.content;
  const replacesHeaders = request.headers["x-amz-metadata-directive"] === "REPLACE";
  const newAlgorithm = request.headers["x-amz-checksum-algorithm"];
  if (isOwnCurrentVersion && !replacesHeaders && !newAlgorithm) {
    throw new S3Error("InvalidRequest", "A copy of an object onto itself must change its metadata or checksum.");
  }
  if (body.size > MAX_TRANSFER_BYTES) throw new S3Error("InvalidRequest", "Copy an object over 5 GiB in parts.");

  const algorithm = parseChecksumAlgorithm(newAlgorithm ?? checksum.algorithm);
  const keepsChecksum = algorithm === checksum.algorithm && checksum.type === "FULL_OBJECT";
  const copy = await catalog.put(request, {
    etag,
    checksum: keepsChecksum ? checksum : await checksumOf(algorithm, await disk.read(body)),
    headers: replacesHeaders ? headersToKeep(request.headers) : headers,
    draft: await disk.duplicate(body),
    event: "ObjectCreated:Copy",
    check: (current) => checkWriteConditions(request.headers, current),
  });
  const reply = xmlReply("CopyObjectResult", {
    ETag: `"${etag}"`,
    LastModified: copy.modifiedAt,
    ChecksumType: copy.content.checksum.type,
    ...checksumElement(copy.content.checksum),
  });
  const versions = { "x-amz-version-id": copy.id, "x-amz-copy-source-version-id": source.id };
  return { ...reply, headers: { ...reply.headers, ...versions } };
}

export function findCopySource(
  request: SignedRequest,
  service: Service,
): { object: StoredObject; isOwnCurrentVersion: boolean } {
  const [path, search] = splitOnce(request.headers["x-amz-copy-source"] ?? "", "?");
  // S3 reads this header as a form does, so a plus sign that was not encoded is a space.
  const name = parseObjectPath(path.replaceAll("+", " "));
  const id = new URLSearchParams(search).get("versionId") ?? undefined;
  requireBucket(service, name.bucket);
  const object = service.catalog.find(name, id);
  if (!meetsReadConditions(request.headers, object, "x-amz-copy-source-")) throw preconditionFailed();
  return {
    object,
    isOwnCurrentVersion: id === undefined && name.bucket === request.bucket && name.key === request.key,
  };
}

export async function deleteObject(request: SignedRequest, service: Service): Promise<Reply> {
  if ("if-match" in request.headers) throw notImplemented("conditional deletes");
  const { id, isMarker } = await remove(request, request.query.versionId, service);
  const headers: Headers = { "x-amz-version-id": id, ...(isMarker && { "x-amz-delete-marker": "true" }) };
  return { status: 204, headers };
}

export async function deleteObjects(request: SignedRequest, service: Service): Promise<Reply> {
  const { Object: objects, Quiet } = (await readXml(request, Deletion)).Delete;
  for (const object of objects) {
    checkedKey(object.Key);
    if (["ETag", "LastModifiedTime", "Size"].some((name) => name in object))
      throw notImplemented("conditional deletes");
  }
  const deleted = await Promise.all(
    objects.map(async ({ Key, VersionId }): Promise<Elements> => {
      const { id, isMarker } = await remove({ bucket: request.bucket, key: Key }, VersionId, service);
      return { Key, VersionId, ...(isMarker && { DeleteMarker: true, DeleteMarkerVersionId: id }) };
    }),
  );
  return xmlReply("DeleteResult", { Deleted: Quiet === "true" ? [] : deleted });
}

async function remove(
  name: ObjectName,
  id: string | undefined,
  { catalog }: Service,
): Promise<{ id: string; isMarker: boolean }> {
  if (id === undefined) return { id: (await catalog.hide(name)).id, isMarker: true };
  const erased = await catalog.erase(name, id);
  return { id, isMarker: erased !== undefined && !erased.content };
}

/** As in S3, a header that is not one well-formed range asks for the whole object. */
function parseRange(header: string | undefined, size: number): ByteRange | undefined {
  const [, first, last] = /^bytes=(\d*)-(\d*)$/.exec(header ?? "") ?? [];
  if ((!first && !last) || (first && last && Number(first) > Number(last))) return undefined;
  const start = first ? Number(first) : Math.max(0, size - Number(last));
  if (start >= size) throw new S3Error("InvalidRange", `The range starts after the object's ${size} bytes.`);
  return { start, end: first && last ? Math.min(size, Number(last) + 1) : size };
}
