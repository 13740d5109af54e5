import type { Contract } from "../../contract/contract.ts";

/** Also algorithms that are not supported, lest their digests be taken by their length for another's. */
const ALGORITHM = [
  "md[245]",
  "sha3[-_]\\d{3}",
  "sha[-_]?512[-_]?2\\d\\d",
  "sha2?[-_]?(?:1|224|256|384|512)",
  "b[23](?=sum)",
  "blake(?:2[bs](?:[-_]?\\d{3})?|3)",
  "xxh(?:32|64|128|3)",
  "crc[-_]?(?:32(?:c(?![a-z]))?|64(?:[-_]?nvme)?)",
  "ripemd[-_]?160|whirlpool|sm3",
].join("|");
const ALGORITHM_IN_NAME = new RegExp(`(?<![a-z0-9])(?:${ALGORITHM})(?!\\d)`, "gi");
const SIDECAR_NAME = new RegExp(
  `^(?<path>.+)\\.(?<label>${ALGORITHM}|b[23]|xxh|cksum|etag|checksum)(?:sum)?(?:\\.txt)?$`,
  "is",
);
/** These leave the algorithm to the digest's label or length. */
const NO_ALGORITHM = /^(cksum|checksum)$/i;

/** What holds for an entry that does not say. */
export interface Defaults {
  readonly label: string | undefined;
  /** The file that a sidecar is named after. */
  readonly path: string | undefined;
  readonly partSize: number | undefined;
}

export function defaultsOf(fileName: string, { manifest }: Contract): Defaults {
  const { path, label = fileName.match(ALGORITHM_IN_NAME)?.at(-1) } = SIDECAR_NAME.exec(fileName)?.groups ?? {};
  const named = label && !NO_ALGORITHM.test(label) ? label : undefined;
  return { label: manifest.algorithm ?? named, path, partSize: manifest.partSize };
}

export function isAlgorithmName(text: string): boolean {
  return text.match(ALGORITHM_IN_NAME)?.[0] === text;
}
