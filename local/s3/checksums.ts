import { createHash } from "node:crypto";
import { crc32 } from "node:zlib";
import { createCRC32, createCRC64, createXXHash3, createXXHash64, createXXHash128, type IHasher } from "hash-wasm";
import { S3Error } from "./s3-error.ts";

export interface Hasher {
  update(bytes: Uint8Array): unknown;
  digest(encoding: "base64"): string;
}

const CASTAGNOLI_POLYNOMIAL = 0x82f63b78;
const NVME_POLYNOMIAL = "9a6c9329ac4bc9b5";

const HASHERS = {
  CRC32: crc32Hasher,
  CRC32C: () => wasmHasher(createCRC32(CASTAGNOLI_POLYNOMIAL)),
  CRC64NVME: () => wasmHasher(createCRC64(NVME_POLYNOMIAL)),
  MD5: () => createHash("md5"),
  SHA1: () => createHash("sha1"),
  SHA256: () => createHash("sha256"),
  SHA512: () => createHash("sha512"),
  XXHASH64: () => wasmHasher(createXXHash64()),
  XXHASH3: () => wasmHasher(createXXHash3()),
  XXHASH128: () => wasmHasher(createXXHash128()),
};

export type ChecksumAlgorithm = keyof typeof HASHERS;

export const CHECKSUM_ALGORITHMS = Object.keys(HASHERS).filter((name): name is ChecksumAlgorithm => name in HASHERS);

/** What S3 computes for an upload that names no algorithm. */
export const DEFAULT_CHECKSUM_ALGORITHM = "CRC64NVME";

export interface Checksum {
  readonly algorithm: ChecksumAlgorithm;
  readonly type: "FULL_OBJECT" | "COMPOSITE";
  /** Base64; a composite one ends in `-` and its number of parts. */
  readonly value: string;
}

export async function createHasher(algorithm: ChecksumAlgorithm): Promise<Hasher> {
  return HASHERS[algorithm]();
}

export async function checksumOf(
  algorithm: ChecksumAlgorithm,
  chunks: Iterable<Buffer> | AsyncIterable<Buffer>,
): Promise<Checksum> {
  const hasher = await createHasher(algorithm);
  for await (const chunk of chunks) hasher.update(chunk);
  return { algorithm, type: "FULL_OBJECT", value: hasher.digest("base64") };
}

export function parseChecksumAlgorithm(name: string): ChecksumAlgorithm {
  const algorithm = CHECKSUM_ALGORITHMS.find((known) => known === name.toUpperCase());
  if (!algorithm) throw new S3Error("InvalidRequest", `The checksum must be one of ${CHECKSUM_ALGORITHMS.join(", ")}.`);
  return algorithm;
}

export function checksumHeader(algorithm: ChecksumAlgorithm): string {
  return `x-amz-checksum-${algorithm.toLowerCase()}`;
}

export function checksumHeaders({ algorithm, type, value }: Checksum): Record<string, string> {
  return { [checksumHeader(algorithm)]: value, "x-amz-checksum-type": type };
}

export function checksumElement({ algorithm, value }: Checksum): Record<string, string> {
  return { [`Checksum${algorithm}`]: value };
}

function crc32Hasher(): Hasher {
  let value = 0;
  return {
    update(bytes) {
      // zlib takes an empty buffer's null pointer as a request to start over.
      if (bytes.length > 0) value = crc32(bytes, value);
    },
    digest: (encoding) => Buffer.from(value.toString(16).padStart(8, "0"), "hex").toString(encoding),
  };
}

async function wasmHasher(loading: Promise<IHasher>): Promise<Hasher> {
  const hasher = await loading;
  return { update: hasher.update, digest: (encoding) => Buffer.from(hasher.digest("binary")).toString(encoding) };
}
