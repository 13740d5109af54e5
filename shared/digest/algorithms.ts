import { z } from "zod";

export const Algorithm = z.enum(["md5", "sha1", "sha256", "sha512"]);
export type Algorithm = z.infer<typeof Algorithm>;

/** Always lower-case hex, however the producer spelt them. */
export const Digests = z.partialRecord(Algorithm, z.string());
export type Digests = z.infer<typeof Digests>;

export const ALGORITHMS: Readonly<Record<Algorithm, { readonly title: string; readonly bytes: number }>> = {
  md5: { title: "MD5", bytes: 16 },
  sha1: { title: "SHA-1", bytes: 20 },
  sha256: { title: "SHA-256", bytes: 32 },
  sha512: { title: "SHA-512", bytes: 64 },
};

export function algorithmsOf(digests: Digests): Algorithm[] {
  return Algorithm.options.filter((algorithm) => digests[algorithm] !== undefined);
}

/** Reads a label as tools spell it: `sha256`, `SHA-256`, `SHA2-256`. */
export function algorithmCalled(label: string): Algorithm | undefined {
  const name = label
    .toLowerCase()
    .replace(/^sha2[-_]/, "sha")
    .replace(/[-_ ]/g, "");
  return Algorithm.options.find((algorithm) => algorithm === name);
}
