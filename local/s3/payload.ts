import { createHash } from "node:crypto";
import { text } from "node:stream/consumers";
import type { z } from "zod";
import { decodeAwsChunked } from "./aws-chunked.ts";
import {
  CHECKSUM_ALGORITHMS,
  type Checksum,
  type ChecksumAlgorithm,
  checksumHeader,
  createHasher,
  DEFAULT_CHECKSUM_ALGORITHM,
} from "./checksums.ts";
import { type Headers, wholeNumber } from "./request.ts";
import { notImplemented, S3Error } from "./s3-error.ts";
import type { SignedRequest } from "./signature.ts";
import { parseXml } from "./xml.ts";

/** The most that one upload or one copy may move. */
export const MAX_TRANSFER_BYTES = 5 * 1024 ** 3;
const MAX_XML_BYTES = 8 * 1024 ** 2;
const CHUNKED = /^STREAMING-(UNSIGNED-PAYLOAD-TRAILER|AWS4-HMAC-SHA256-PAYLOAD(-TRAILER)?)$/;

export interface Sums {
  /** Without quotes. */
  readonly etag: string;
  readonly checksum: Checksum;
}

/** Passes `chunks` on, and has their sums once they have ended. */
export interface Metered {
  readonly chunks: AsyncIterable<Buffer>;
  sums(): Sums;
}

export async function meter(source: AsyncIterable<Buffer>, algorithm: ChecksumAlgorithm): Promise<Metered> {
  const md5 = createHash("md5");
  const hasher = await createHasher(algorithm);
  let sums: Sums | undefined;
  async function* chunks(): AsyncGenerator<Buffer> {
    for await (const chunk of source) {
      md5.update(chunk);
      hasher.update(chunk);
      yield chunk;
    }
  }
  return {
    chunks: chunks(),
    sums() {
      sums ??= {
        etag: md5.digest("hex"),
        checksum: { algorithm, type: "FULL_OBJECT", value: hasher.digest("base64") },
      };
      return sums;
    },
  };
}

/** The request's body. Its chunks end in an error unless they match every length and digest that was sent. */
export async function openPayload(
  request: SignedRequest,
  { required, maxBytes = MAX_TRANSFER_BYTES }: { required?: ChecksumAlgorithm; maxBytes?: number } = {},
): Promise<Metered> {
  const { headers } = request;
  const claimed = claimedAlgorithm(headers);
  if (required && claimed && required !== claimed) {
    throw new S3Error("InvalidRequest", `The upload was created with ${required}, but this part has ${claimed}.`);
  }
  const trailers = new Map<string, string>();
  const metered = await meter(decode(request, trailers, maxBytes), required ?? claimed ?? DEFAULT_CHECKSUM_ALGORITHM);

  async function* verified(): AsyncGenerator<Buffer> {
    yield* metered.chunks;
    const { etag, checksum } = metered.sums();
    const md5 = headers["content-md5"];
    if (md5 !== undefined && md5 !== Buffer.from(etag, "hex").toString("base64")) {
      throw new S3Error("BadDigest", "The body does not match its Content-MD5.");
    }
    const name = checksumHeader(checksum.algorithm);
    if (claimed && (headers[name] ?? trailers.get(name)) !== checksum.value) {
      throw new S3Error("BadDigest", `The body does not match its ${claimed} checksum.`);
    }
  }
  return { chunks: verified(), sums: metered.sums };
}

export async function readXml<T>(request: SignedRequest, schema: z.ZodType<T>): Promise<T> {
  const { chunks } = await openPayload(request, { maxBytes: MAX_XML_BYTES });
  return parseXml(await text(chunks), schema);
}

/** The algorithm of the checksum that is in a header or announced as a trailer. */
export function claimedAlgorithm(headers: Headers): ChecksumAlgorithm | undefined {
  const trailer = headers["x-amz-trailer"]?.toLowerCase();
  const names = CHECKSUM_ALGORITHMS.map(checksumHeader);
  if (trailer !== undefined && !names.includes(trailer)) throw notImplemented(`the trailer ${trailer}`);
  const [algorithm, another] = CHECKSUM_ALGORITHMS.filter(
    (known) => checksumHeader(known) in headers || checksumHeader(known) === trailer,
  );
  if (another) throw new S3Error("InvalidRequest", "Send one x-amz-checksum- header at most.");
  return algorithm;
}

async function* decode(
  request: SignedRequest,
  trailers: Map<string, string>,
  maxBytes: number,
): AsyncGenerator<Buffer> {
  const payloadHash = request.headers["x-amz-content-sha256"] ?? "UNSIGNED-PAYLOAD";
  const isChunked = CHUNKED.test(payloadHash);
  const lengthHeader = isChunked ? "x-amz-decoded-content-length" : "content-length";
  const length = wholeNumber(lengthHeader, request.headers[lengthHeader]);
  if (length > maxBytes) throw new S3Error("EntityTooLarge", `This call takes at most ${maxBytes} bytes.`);

  const sha256 = isChunked || payloadHash === "UNSIGNED-PAYLOAD" ? undefined : createHash("sha256");
  let received = 0;
  for await (const chunk of isChunked ? decodeAwsChunked(request, trailers) : request.body()) {
    received += chunk.length;
    if (received > length) break;
    sha256?.update(chunk);
    yield chunk;
  }
  if (received !== length) throw new S3Error("IncompleteBody", `The body is not as long as ${lengthHeader} says.`);
  if (sha256 && sha256.digest("hex") !== payloadHash) {
    throw new S3Error("XAmzContentSHA256Mismatch", "The body does not match its x-amz-content-sha256.");
  }
}
