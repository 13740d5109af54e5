import { createHash } from "node:crypto";
import { z } from "zod";
import {
  type Checksum,
  checksumElement,
  checksumHeader,
  checksumOf,
  createHasher,
  DEFAULT_CHECKSUM_ALGORITHM,
  parseChecksumAlgorithm,
} from "./checksums.ts";
import { checkWriteConditions } from "./conditions.ts";
import type { ByteRange, Disk, Draft } from "./disk.ts";
import { findCopySource } from "./object-calls.ts";
import { headersToKeep } from "./object-headers.ts";
import { claimedAlgorithm, MAX_TRANSFER_BYTES, meter, openPayload, readXml } from "./payload.ts";
import { type Headers, type Reply, wholeNumber } from "./request.ts";
import { S3Error } from "./s3-error.ts";
import type { Service } from "./service.ts";
import type { SignedRequest } from "./signature.ts";
import type { Part, Upload } from "./uploads.ts";
import { type Elements, xmlReply } from "./xml.ts";

const MAX_PARTS = 10_000;
const MAX_PARTS_A_PAGE = 1000;
const MIN_PART_BYTES = 5 * 1024 ** 2;

const ListedPart = z.object({ PartNumber: z.string(), ETag: z.string() }).catchall(z.string());
const Completion = z.object({ CompleteMultipartUpload: z.object({ Part: z.array(ListedPart).max(MAX_PARTS) }) });

export async function createUpload({ bucket, key, headers }: SignedRequest, { uploads }: Service): Promise<Reply> {
  const checksum = chosenChecksum(headers);
  const { id } = await uploads.create({ bucket, key, checksum, headers: headersToKeep(headers) });
  const reply = xmlReply("InitiateMultipartUploadResult", { Bucket: bucket, Key: key, UploadId: id });
  const chosen = checksum && { "x-amz-checksum-algorithm": checksum.algorithm, "x-amz-checksum-type": checksum.type };
  return { ...reply, headers: { ...reply.headers, ...chosen } };
}

export async function uploadPart(request: SignedRequest, { disk, uploads }: Service): Promise<Reply> {
  const number = partNumber(request);
  const upload = await uploads.find(request, request.query.uploadId);
  const payload = await openPayload(request, { required: upload.checksum?.algorithm });
  const draft = await disk.write(payload.chunks);
  const { etag, checksum } = await uploads.putPart(upload, number, draft, payload.sums());
  const wasAsked = upload.checksum ?? claimedAlgorithm(request.headers);
  return { headers: { etag: `"${etag}"`, ...(wasAsked && { [checksumHeader(checksum.algorithm)]: checksum.value }) } };
}

export async function uploadPartCopy(request: SignedRequest, service: Service): Promise<Reply> {
  const { disk, uploads } = service;
  const number = partNumber(request);
  const upload = await uploads.find(request, request.query.uploadId);
  const { id, content } = findCopySource(request, service).object;
  const range = copyRange(request.headers["x-amz-copy-source-range"], content.body.size);
  const algorithm = upload.checksum?.algorithm ?? DEFAULT_CHECKSUM_ALGORITHM;
  const source = await meter(await disk.read(content.body, range), algorithm);
  const draft = await disk.write(source.chunks);
  const part = await uploads.putPart(upload, number, draft, source.sums());
  const reply = xmlReply("CopyPartResult", describePart(upload, part));
  return { ...reply, headers: { ...reply.headers, "x-amz-copy-source-version-id": id } };
}

export async function completeUpload(request: SignedRequest, { disk, catalog, uploads }: Service): Promise<Reply> {
  const upload = await uploads.find(request, request.query.uploadId);
  // In this one call, a checksum header describes the object and not the request's body.
  const bodyHeaders = Object.entries(request.headers).filter(([name]) => !name.startsWith("x-amz-checksum-"));
  const completion = await readXml({ ...request, headers: Object.fromEntries(bodyHeaders) }, Completion);

  const { id, content } = await uploads.whileOpen(upload, async () => {
    const uploaded = await uploads.parts(upload);
    const parts = chooseParts(completion.CompleteMultipartUpload.Part, uploaded);
    const { draft, checksum } = await joinParts(disk, upload, parts);
    const md5 = createHash("md5").update(parts.map(({ etag }) => etag).join(""), "hex");
    return catalog.put(upload, {
      etag: `${md5.digest("hex")}-${parts.length}`,
      checksum,
      headers: upload.headers,
      draft,
      event: "ObjectCreated:CompleteMultipartUpload",
      along: uploads.removal(upload, uploaded),
      check(current) {
        checkObjectClaims(request.headers, checksum, draft.body.size);
        checkWriteConditions(request.headers, current);
      },
    });
  });
  const reply = xmlReply("CompleteMultipartUploadResult", {
    Location: `http://${request.headers.host}${request.path}`,
    Bucket: upload.bucket,
    Key: upload.key,
    ETag: `"${content.etag}"`,
    ChecksumType: content.checksum.type,
    ...checksumElement(content.checksum),
  });
  return { ...reply, headers: { ...reply.headers, "x-amz-version-id": id } };
}

export async function abortUpload(request: SignedRequest, { uploads }: Service): Promise<Reply> {
  await uploads.abort(await uploads.find(request, request.query.uploadId));
  return { status: 204 };
}

export async function listParts(request: SignedRequest, { uploads }: Service): Promise<Reply> {
  const upload = await uploads.find(request, request.query.uploadId);
  const marker = wholeNumber("part-number-marker", request.query["part-number-marker"] ?? "0");
  const limit = Math.min(
    MAX_PARTS_A_PAGE,
    wholeNumber("max-parts", request.query["max-parts"] ?? `${MAX_PARTS_A_PAGE}`),
  );
  const remaining = (await uploads.parts(upload)).filter(({ number }) => number > marker);
  const page = remaining.slice(0, limit);
  return xmlReply("ListPartsResult", {
    Bucket: upload.bucket,
    Key: upload.key,
    UploadId: upload.id,
    PartNumberMarker: marker,
    NextPartNumberMarker: page.at(-1)?.number,
    MaxParts: limit,
    IsTruncated: remaining.length > page.length,
    ChecksumAlgorithm: upload.checksum?.algorithm,
    ChecksumType: upload.checksum?.type,
    Part: page.map((part) => ({ PartNumber: part.number, Size: part.body.size, ...describePart(upload, part) })),
  });
}

function describePart(upload: Upload, { etag, modifiedAt, checksum }: Part): Elements {
  return { ETag: `"${etag}"`, LastModified: modifiedAt, ...(upload.checksum && checksumElement(checksum)) };
}

function chosenChecksum(headers: Headers): Upload["checksum"] {
  const name = headers["x-amz-checksum-algorithm"];
  if (name === undefined) return undefined;
  const algorithm = parseChecksumAlgorithm(name);
  const type = headers["x-amz-checksum-type"] ?? (algorithm === "CRC64NVME" ? "FULL_OBJECT" : "COMPOSITE");
  if (type === "FULL_OBJECT" && algorithm.startsWith("CRC")) return { algorithm, type };
  if (type === "COMPOSITE" && algorithm !== "CRC64NVME") return { algorithm, type };
  throw new S3Error("InvalidRequest", `A multipart upload cannot have a ${type} checksum with ${algorithm}.`);
}

function partNumber({ query }: SignedRequest): number {
  const number = wholeNumber("partNumber", query.partNumber);
  if (number < 1 || number > MAX_PARTS) throw new S3Error("InvalidArgument", `partNumber must be 1 to ${MAX_PARTS}.`);
  return number;
}

function copyRange(header: string | undefined, size: number): ByteRange {
  let range = { start: 0, end: size };
  if (header !== undefined) {
    const [, first, last] = /^bytes=(\d+)-(\d+)$/.exec(header) ?? [];
    range = { start: Number(first), end: Number(last) + 1 };
    if (!(range.start < range.end && range.end <= size)) {
      throw new S3Error("InvalidArgument", `The range must be bytes=first-last, within the source's ${size} bytes.`);
    }
  }
  if (range.end - range.start > MAX_TRANSFER_BYTES) throw new S3Error("EntityTooLarge", "A part is 5 GiB at most.");
  return range;
}

function chooseParts(listed: readonly z.infer<typeof ListedPart>[], uploaded: readonly Part[]): Part[] {
  const byNumber = new Map(uploaded.map((part) => [part.number, part]));
  let previous: Part | undefined;
  return listed.map((entry) => {
    const part = byNumber.get(wholeNumber("PartNumber", entry.PartNumber));
    if (!part || !isListedAs(part, entry)) {
      throw new S3Error("InvalidPart", `Part ${entry.PartNumber} was not uploaded with that ETag and checksum.`);
    }
    if (previous && previous.number >= part.number) throw new S3Error("InvalidPartOrder", "List parts in order.");
    if (previous && previous.body.size < MIN_PART_BYTES) {
      throw new S3Error("EntityTooSmall", `Part ${previous.number} is under 5 MiB, and is not the last.`);
    }
    previous = part;
    return part;
  });
}

function isListedAs({ etag, checksum }: Part, entry: z.infer<typeof ListedPart>): boolean {
  const stored = checksumElement(checksum);
  const checksums = Object.entries(entry).filter(([name]) => name.startsWith("Checksum"));
  return entry.ETag.replaceAll('"', "") === etag && checksums.every(([name, value]) => stored[name] === value);
}

async function joinParts(disk: Disk, upload: Upload, parts: Part[]): Promise<{ draft: Draft; checksum: Checksum }> {
  const { algorithm, type } = upload.checksum ?? { algorithm: DEFAULT_CHECKSUM_ALGORITHM, type: "FULL_OBJECT" };
  const hasher = type === "FULL_OBJECT" ? await createHasher(algorithm) : undefined;
  async function* chunks(): AsyncGenerator<Buffer> {
    for (const part of parts) {
      for await (const chunk of await disk.read(part.body)) {
        hasher?.update(chunk);
        yield chunk;
      }
    }
  }
  const draft = await disk.write(chunks());
  if (hasher) return { draft, checksum: { algorithm, type, value: hasher.digest("base64") } };
  const partChecksums = parts.map(({ checksum }) => Buffer.from(checksum.value, "base64"));
  const { value } = await checksumOf(algorithm, partChecksums);
  return { draft, checksum: { algorithm, type, value: `${value}-${parts.length}` } };
}

function checkObjectClaims(headers: Headers, { algorithm, value }: Checksum, size: number): void {
  const claimed = claimedAlgorithm(headers);
  const accepted = [value, value.replace(/-\d+$/, "")];
  if (claimed && !accepted.includes(headers[checksumHeader(algorithm)] ?? "")) {
    throw new S3Error("BadDigest", `The object does not match its ${claimed} checksum.`);
  }
  if (Number(headers["x-amz-mp-object-size"] ?? size) !== size) {
    throw new S3Error("InvalidRequest", `The parts have ${size} bytes, which is not x-amz-mp-object-size.`);
  }
}
