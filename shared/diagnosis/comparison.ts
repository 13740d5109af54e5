import { algorithmsOf } from "../digest/algorithms.ts";
import { createDigester } from "../digest/digester.ts";
import type { Claim } from "../manifest/claim.ts";

/** What the file is held against, once a suspected change is undone. Without digests, the size alone decides. */
export type Target = Pick<Claim, "digests" | "size">;

export interface Comparison {
  /** False once the bytes can no longer match. */
  update(chunk: Uint8Array): boolean;
  matches(): boolean;
}

export async function createComparison({ digests: wanted, size: wantedSize }: Target): Promise<Comparison> {
  const algorithms = algorithmsOf(wanted);
  const digester = await createDigester(algorithms);
  let size = 0;
  return {
    update(chunk) {
      size += chunk.length;
      if (size > (wantedSize ?? size)) return false;
      digester.update(chunk);
      return true;
    },
    matches() {
      const digests = digester.finish();
      return size === (wantedSize ?? size) && algorithms.every((algorithm) => digests[algorithm] === wanted[algorithm]);
    },
  };
}

export function isBySizeAlone({ digests }: Target): boolean {
  return algorithmsOf(digests).length === 0;
}

/** How a sentence about a match begins: a size that fits is weaker evidence than a digest. */
export function whatMatches(target: Target): string {
  return isBySizeAlone(target) ? "The size matches" : "The bytes match";
}
