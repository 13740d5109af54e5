import { parseComposite } from "../../digest/composite.ts";
import { readDigest } from "../../digest/spelling.ts";
import type { Claim } from "../claim.ts";
import type { Entry } from "../format.ts";
import type { Defaults } from "./defaults.ts";
import { problem } from "./lines.ts";

export type StatedDigest = Pick<Claim, "digests" | "composite">;

/** `openssl dgst -c` parts the bytes with colons, .NET with hyphens, and the older certutil with spaces. */
const PAIRS = /^[0-9a-f]{2}(?:[ :-][0-9a-f]{2}){3,63}$/i;
const PREFIXED = /^(?<label>[a-z][\w/-]{2,15}):(?<digest>.+)$/is;
const PART_COUNT = /-\d{1,5}$/;

/** Hex or base64 of a length that some digest has. Ordinary words and numbers are not. */
export function looksLikeDigest(text: string): boolean {
  return /^(?:[\w-]{2,16}:)?(?:[0-9a-f]{32,128}|[a-z0-9+/]{22,86}==?)(?:-\d{1,5})?$/i.test(text);
}

export function isPairs(text: string): boolean {
  return PAIRS.test(text);
}

/** Reads a digest in any of the ways that tools print one. */
export function readStatedDigest(written: string, defaults: Defaults): StatedDigest | { problem: string } {
  const text = /^"(.*)"$/s.exec(written)?.[1] ?? written;
  const { label: stated = defaults.label, digest = text } = PREFIXED.exec(text)?.groups ?? {};
  const label = stated?.toLowerCase() === "etag" ? "md5" : stated;

  const whole = readDigest(digest, label);
  if ("hex" in whole) return { digests: { [whole.algorithm]: whole.hex } };
  const reading = readDigest(digest.replace(PART_COUNT, ""), label);
  if ("problem" in reading) return reading;
  const composite = parseComposite(digest, reading.algorithm);
  if (!composite) return { problem: "the checksum ends in a number of parts that no multipart upload has" };
  const { partSize } = defaults;
  return { digests: {}, composite: partSize === undefined ? composite : { ...composite, partSize } };
}

export function digestEntry(line: number, claim: Omit<Claim, "digests">, digest: string, defaults: Defaults): Entry {
  const stated = readStatedDigest(digest, defaults);
  return "problem" in stated ? problem(line, stated.problem) : { kind: "claim", line, claim: { ...claim, ...stated } };
}
