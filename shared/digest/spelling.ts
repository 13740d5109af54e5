import { ALGORITHMS, Algorithm, algorithmCalled } from "./algorithms.ts";

export type DigestReading = { readonly algorithm: Algorithm; readonly hex: string } | { readonly problem: string };

const KNOWN = Algorithm.options.map((algorithm) => ALGORITHMS[algorithm].title).join(", ");

/** Reads a digest in hex or base64. With no label, its length gives the algorithm. */
export function readDigest(text: string, label?: string): DigestReading {
  if (label === undefined) {
    for (const algorithm of Algorithm.options) {
      const hex = hexOf(text, algorithm);
      if (hex) return { algorithm, hex };
    }
    return { problem: `the digest (${text.length} characters) is not the hex or base64 of any of ${KNOWN}` };
  }
  const algorithm = algorithmCalled(label);
  if (!algorithm) return { problem: `the algorithm ${JSON.stringify(label.slice(0, 40))} is not one of ${KNOWN}` };
  const hex = hexOf(text, algorithm);
  if (hex) return { algorithm, hex };
  const { title, bytes } = ALGORITHMS[algorithm];
  const fault = text.length === bytes * 2 ? "other characters in it" : `${text.length} characters`;
  return { problem: `a digest in ${title} has ${bytes * 2} hex digits, and this one has ${fault}` };
}

function hexOf(text: string, algorithm: Algorithm): string | undefined {
  const { bytes } = ALGORITHMS[algorithm];
  if (text.length === bytes * 2) return /^[0-9a-f]+$/i.test(text) ? text.toLowerCase() : undefined;
  if (text.length !== Math.ceil(bytes / 3) * 4) return undefined;
  const decoded = Buffer.from(text, "base64");
  // Buffer skips what is not base64, so only a round trip shows that all of it was.
  return decoded.length === bytes && decoded.toString("base64") === text ? decoded.toString("hex") : undefined;
}
