import { ALGORITHMS, type Algorithm, algorithmsCalled } from "./algorithms.ts";

export type DigestReading = { readonly algorithm: Algorithm; readonly hex: string } | { readonly problem: string };

/** What a digest of each length is taken for when nothing names its algorithm. */
const USUAL: readonly Algorithm[] = ["md5", "sha1", "sha256", "sha512", "sha224", "sha384", "crc32", "xxh64"];
const KNOWN = "MD5, SHA-1, SHA-2, SHA-3, BLAKE2b, BLAKE3, xxHash, CRC32, CRC32C, CRC64NVME or POSIX cksum";
/** The longest spelling is 64 bytes as hex pairs with a separator. */
const MAX_CHARACTERS = 192;
const XXH3_PREFIX = /^XXH3_/i;

/**
 * Reads a digest in hex (also as pairs parted by colons, spaces or hyphens) or base64, and a POSIX cksum in decimal.
 * With no label, its length gives the algorithm.
 */
export function readDigest(text: string, label?: string): DigestReading {
  // xxhsum marks XXH3 in the digest itself, since XXH64 has the same length.
  if (XXH3_PREFIX.test(text)) return readAs(["xxh3"], text.replace(XXH3_PREFIX, "").slice(0, MAX_CHARACTERS));
  if (label === undefined) return readUnlabelled(text);
  const [likeliest, ...others] = algorithmsCalled(label);
  if (!likeliest) return { problem: `the algorithm ${JSON.stringify(label.slice(0, 40))} is not one of ${KNOWN}` };
  return readAs([likeliest, ...others], text);
}

/** A digest as its own tool prints it. */
export function spellDigest(algorithm: Algorithm, hex: string): string {
  return algorithm === "cksum" ? String(Number.parseInt(hex, 16)) : hex;
}

function readUnlabelled(text: string): DigestReading {
  // Of the digests of 8 bytes, only S3's come in base64.
  const reading = readAny(USUAL, text, fromHex) ?? readAny(["crc64nvme", ...USUAL], text, fromPaddedBase64);
  return reading ?? { problem: `the digest (${text.length} characters) is not the hex or base64 of any of ${KNOWN}` };
}

function readAs(algorithms: readonly [Algorithm, ...Algorithm[]], text: string): DigestReading {
  if (algorithms[0] === "cksum") {
    return /^\d{1,10}$/.test(text) && Number(text) < 2 ** 32
      ? { algorithm: "cksum", hex: Number(text).toString(16).padStart(8, "0") }
      : { problem: "a POSIX cksum is a decimal number below 4294967296, and this is not one" };
  }
  const reading = readAny(algorithms, text, fromHex) ?? readAny(algorithms, text, fromBase64);
  if (reading) return reading;
  const { title, bytes } = ALGORITHMS[algorithms[0]];
  const fault = text.length === bytes * 2 ? "other characters in it" : `${text.length} characters`;
  return { problem: `a digest in ${title} has ${bytes * 2} hex digits, and this one has ${fault}` };
}

function readAny(algorithms: readonly Algorithm[], text: string, toHex: (text: string) => string | undefined) {
  const hex = text.length > MAX_CHARACTERS ? undefined : toHex(text);
  const algorithm = algorithms.find((candidate) => ALGORITHMS[candidate].bytes * 2 === hex?.length);
  return algorithm && hex ? { algorithm, hex } : undefined;
}

function fromHex(text: string): string | undefined {
  if (/^(0x)?[0-9a-f]+$/i.test(text)) return text.toLowerCase().replace("0x", "");
  return /^[0-9a-f]{2}([-: ][0-9a-f]{2})+$/i.test(text) ? text.toLowerCase().replace(/[-: ]/g, "") : undefined;
}

function fromBase64(text: string): string | undefined {
  // Hex that lost or gained a few characters is valid base64 of another length, and must be refused as what it is.
  if (!text.endsWith("=") && text.replace(/[0-9a-f]/gi, "").length < text.length / 8) return undefined;
  const decoded = Buffer.from(text, "base64");
  const standard = decoded.toString("base64");
  const urlSafe = standard.replaceAll("+", "-").replaceAll("/", "_");
  // Buffer skips what is not base64, so only a round trip shows that all of it was.
  const isWhole = [standard, urlSafe].some((spelling) => text === spelling || text === spelling.replace(/=+$/, ""));
  return isWhole ? decoded.toString("hex") : undefined;
}

function fromPaddedBase64(text: string): string | undefined {
  return text.length % 4 === 0 ? fromBase64(text) : undefined;
}
