import { z } from "zod";
import { Algorithm } from "./algorithms.ts";
import { readDigest } from "./spelling.ts";

/** How a file was cut up for a multipart ETag or a composite checksum. Without `partSize`, usual ones are tried. */
export const Parting = z.object({ algorithm: Algorithm, parts: z.number(), partSize: z.number().optional() });
export type Parting = z.infer<typeof Parting>;

/** The digest, in hex, of the digests of a file's parts. */
export const Composite = Parting.extend({ digest: z.string() });
export type Composite = z.infer<typeof Composite>;

/** What a file gave at one part size. */
export const PartedDigest = z.object({ partSize: z.number(), digest: z.string() });
export type PartedDigest = z.infer<typeof PartedDigest>;

const MIB = 2 ** 20;
/** S3's limit on one upload. */
const MAX_PARTS = 10_000;

/** The defaults of the AWS CLI, the SDKs, rclone, mc, s3cmd and the S3 console, whose parts are 160 GiB / 10,000. */
export const COMMON_PART_SIZES = [8 * MIB, 5 * MIB, 16 * MIB, 15 * MIB, 17_179_870];
const USUAL_PART_SIZES = [
  ...COMMON_PART_SIZES,
  ...[10, 32, 50, 64, 100, 128, 256, 512, 1024, 2048, 4096, 5120].map((mebibytes) => mebibytes * MIB),
  ...[8, 10, 16, 50, 100].map((megabytes) => megabytes * 1e6),
];

/** Reads `DIGEST-N` in hex or base64, with or without an ETag's quotes. Undefined if the text is not of that form. */
export function parseComposite(text: string, algorithm: Algorithm): Composite | undefined {
  const [, spelt, count] = /^"?([^"]{1,128})-([1-9]\d{0,4})"?$/.exec(text) ?? [];
  if (spelt === undefined || Number(count) > MAX_PARTS) return undefined;
  const reading = readDigest(spelt, algorithm);
  return "hex" in reading && reading.algorithm === algorithm
    ? { algorithm, digest: reading.hex, parts: Number(count) }
    : undefined;
}

export function partingKey({ algorithm, parts, partSize }: Parting): string {
  return `${algorithm}:${parts}:${partSize ?? "usual"}`;
}

/** The part sizes worth trying, likeliest first. Given the file's size, only those that give that many parts. */
export function partSizesFor({ parts, partSize }: Parting, size: number | undefined): number[] {
  if (partSize === undefined && parts === 1) return [Number.MAX_SAFE_INTEGER];
  if (size === undefined) return partSize === undefined ? USUAL_PART_SIZES : [partSize];
  // Tools that would pass 10,000 parts, or that are told how many to make, work the size out.
  const derived = [size / MAX_PARTS, size / parts].flatMap((least) => [Math.ceil(least / MIB) * MIB, Math.ceil(least)]);
  const sizes = partSize === undefined ? [...USUAL_PART_SIZES, ...derived] : [partSize];
  return [...new Set(sizes)].filter((candidate) => partsOf(size, candidate) === parts);
}

/** Whether a tool left to its defaults could have cut a file of this size into that many parts. */
export function fitsUsualPartSize(parts: number, size: number): boolean {
  return parts === 1 || USUAL_PART_SIZES.some((partSize) => partsOf(size, partSize) === parts);
}

/** An empty file goes up as one empty part. */
export function partsOf(size: number, partSize: number): number {
  return Math.max(1, Math.ceil(size / partSize));
}
