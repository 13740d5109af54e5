import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import { getCanonicalHeaders, getCanonicalQuery, MAX_PRESIGNED_TTL, UNSIGNED_PAYLOAD } from "@smithy/signature-v4";
import { type Headers, type S3Request, wholeNumber } from "./request.ts";
import { S3Error } from "./s3-error.ts";

const ALGORITHM = "AWS4-HMAC-SHA256";
const AUTHORIZATION = /^AWS4-HMAC-SHA256 Credential=([^,]+), ?SignedHeaders=([^,]+), ?Signature=(\w+)$/;
const PRESIGNING_PARAMETER = /^X-Amz-(Algorithm|Credential|Date|Expires|SignedHeaders|Signature)$/;
const MAX_CLOCK_SKEW_MS = 15 * 60_000;
const EMPTY_SHA256 = createHash("sha256").digest("hex");

export interface Account {
  readonly credentials: { readonly accessKeyId: string; readonly secretAccessKey: string };
  readonly region: string;
}

export interface SignedRequest extends S3Request {
  /** Checks the next signature of a body that is signed chunk by chunk; each covers the one before. */
  verifyNext(kind: "chunk" | "trailer", sha256: string, signature: string): void;
}

interface Authorization {
  readonly credential: string;
  readonly signedHeaders: string;
  readonly signature: string;
  readonly timestamp: string;
  readonly payloadHash: string;
  /** There in a presigned URL. */
  readonly lifetimeMs?: number;
}

/** Verifies Signature Version 4, in the Authorization header or in a presigned URL. */
export function authenticate(request: S3Request, { credentials, region }: Account): SignedRequest {
  const authorization = "X-Amz-Signature" in request.query ? fromQuery(request) : fromHeaders(request.headers);
  const { credential, timestamp, signature } = authorization;
  const scope = `${timestamp.slice(0, 8)}/${region}/s3/aws4_request`;
  if (!credential.startsWith(`${credentials.accessKeyId}/`)) {
    throw new S3Error("InvalidAccessKeyId", "The access key is not this endpoint's. Use the one in stack.json.");
  }
  if (credential !== `${credentials.accessKeyId}/${scope}`) {
    throw new S3Error("AuthorizationHeaderMalformed", `The credential's scope must be ${scope}. Check the region.`);
  }
  checkTime(authorization);

  const signingKey = scope.split("/").reduce(hmac, Buffer.from(`AWS4${credentials.secretAccessKey}`));
  const verify = (given: string, algorithm: string, ...hashes: string[]): void => {
    const expected = hmac(signingKey, [algorithm, timestamp, scope, ...hashes].join("\n"));
    if (!/^[\da-f]{64}$/.test(given) || !timingSafeEqual(expected, Buffer.from(given, "hex"))) {
      throw new S3Error("SignatureDoesNotMatch", "The signature is wrong. Use the secret key in stack.json.");
    }
  };
  verify(signature, ALGORITHM, hashCanonicalRequest(request, authorization));

  let previous = signature;
  return {
    ...request,
    ...unhoist(request),
    verifyNext(kind, sha256, given) {
      if (kind === "chunk") verify(given, `${ALGORITHM}-PAYLOAD`, previous, EMPTY_SHA256, sha256);
      else verify(given, `${ALGORITHM}-TRAILER`, previous, sha256);
      previous = given;
    },
  };
}

function fromHeaders(headers: Headers): Authorization {
  const [, credential, signedHeaders, signature] = AUTHORIZATION.exec(headers.authorization ?? "") ?? [];
  const { "x-amz-date": timestamp, "x-amz-content-sha256": payloadHash } = headers;
  if (!credential || !signedHeaders || !signature || !timestamp) {
    throw new S3Error("AccessDenied", "Sign the request with Signature Version 4 and the credentials in stack.json.");
  }
  if (!payloadHash) throw new S3Error("InvalidRequest", "The header x-amz-content-sha256 is missing.");
  return { credential, signedHeaders, signature, timestamp, payloadHash };
}

function fromQuery({ query }: S3Request): Authorization {
  const expiresSeconds = wholeNumber("X-Amz-Expires", query["X-Amz-Expires"]);
  if (expiresSeconds > MAX_PRESIGNED_TTL) throw new S3Error("InvalidArgument", "X-Amz-Expires is over seven days.");
  return {
    credential: query["X-Amz-Credential"] ?? "",
    signedHeaders: query["X-Amz-SignedHeaders"] ?? "",
    signature: query["X-Amz-Signature"] ?? "",
    timestamp: query["X-Amz-Date"] ?? "",
    payloadHash: query["X-Amz-Content-Sha256"] ?? UNSIGNED_PAYLOAD,
    lifetimeMs: expiresSeconds * 1000,
  };
}

function checkTime({ timestamp, lifetimeMs }: Authorization): void {
  const signedAt = Date.parse(timestamp.replace(/^(\d{4})(\d\d)(\d\dT\d\d)(\d\d)(\d\dZ)$/, "$1-$2-$3:$4:$5"));
  const ageMs = Date.now() - signedAt;
  if (lifetimeMs !== undefined && ageMs > lifetimeMs) throw new S3Error("AccessDenied", "Request has expired");
  if (!(ageMs >= -MAX_CLOCK_SKEW_MS && ageMs <= (lifetimeMs ?? MAX_CLOCK_SKEW_MS))) {
    throw new S3Error("RequestTimeTooSkewed", "The request's time is too far from this machine's.");
  }
}

function hashCanonicalRequest(request: S3Request, { signedHeaders, payloadHash }: Authorization): string {
  const signed = new Set(signedHeaders.split(";"));
  const unsigned = Object.keys(request.headers).find((name) => /^(host$|x-amz-)/.test(name) && !signed.has(name));
  if (unsigned) throw new S3Error("AccessDenied", `The header ${unsigned} must be signed.`);

  const signable = { ...request, protocol: "http:", hostname: "" };
  const values = getCanonicalHeaders(signable, undefined, signed);
  const headerLines = [...signed].map((name) => `${name}:${values[name] ?? ""}\n`).join("");
  const lines = [request.method, request.path, getCanonicalQuery(signable), headerLines, signedHeaders, payloadHash];
  // Node reads headers as Latin-1, so that gives back the bytes that were signed.
  return createHash("sha256").update(lines.join("\n"), "latin1").digest("hex");
}

/** A presigned URL carries its `x-amz-` headers in the query. This puts them back. */
function unhoist(request: S3Request): Pick<S3Request, "query" | "headers"> {
  const query: Record<string, string> = {};
  const headers = { ...request.headers };
  for (const [name, value] of Object.entries(request.query)) {
    // The JavaScript SDK presigns an upload with the checksum of the empty body that it has at that time.
    const isPlaceholder = name === "x-amz-checksum-crc32" && value === "AAAAAA==";
    if (PRESIGNING_PARAMETER.test(name) || isPlaceholder) continue;
    if (/^x-amz-/i.test(name)) headers[name.toLowerCase()] = Buffer.from(value).toString("latin1");
    else query[name] = value;
  }
  return { query, headers };
}

function hmac(key: Buffer, text: string): Buffer {
  return createHmac("sha256", key).update(text).digest();
}
