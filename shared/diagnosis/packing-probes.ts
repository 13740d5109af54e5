import { gzipSync } from "node:zlib";
import { createUnpacker, type Packing } from "../table/packed/unpacker.ts";
import { createFooterCounter } from "../table/parquet-footer.ts";
import type { Cause, Probe } from "./cause.ts";
import { createComparison, isBySizeAlone, type Target, whatMatches } from "./comparison.ts";

/** Packing again is done in memory, once for each level. */
export const MAX_REPACK_BYTES = 8 * 2 ** 20;
const USUAL_LEVELS = [6, 9, 1];

export const UNPACKED_ON_THE_WAY =
  "Ask the producer to send the file packed, and to turn off unpacking in the transfer (HTTP clients unpack what is served with Content-Encoding).";

export function cutShort(explanation: string): Cause {
  return {
    diagnosis: "truncated",
    explanation,
    nextStep:
      "Ask the producer to send the file again, and to check that it is fully written before the transfer starts.",
  };
}

/** Unpacks the file, to see whether the claim is of its content, or whether its end is missing. */
export async function unpackingProbe(packing: Packing, target: Target | undefined): Promise<Probe> {
  const comparison = target && (await createComparison(target));
  // It reads on where no match is possible any more, since the end may still be missing.
  const unpacker = createUnpacker(packing, () => (chunk) => {
    comparison?.update(chunk);
    return true;
  });
  return {
    update: unpacker.update,
    async finish() {
      const fault = await unpacker.finish();
      if (fault?.endsEarly) return cutShort(`It was cut short: ${fault.uncountable}.`);
      if (fault || !target || !comparison?.matches()) return undefined;
      return {
        diagnosis: "compression",
        explanation: `${whatMatches(target)} once the file is unpacked: it was packed with ${packing} after it was measured.`,
        nextStep: "Ask the producer to write the manifest from the packed file, or to send the file unpacked.",
      };
    },
  };
}

export function parquetProbe(size: number): Probe {
  const counter = createFooterCounter(size);
  return {
    update: counter.update,
    async finish() {
      const count = await counter.finish();
      return "endsEarly" in count ? cutShort(`It was cut short: ${count.uncountable}.`) : undefined;
    },
  };
}

/** Only a gzip stream with no name and no time in its header, from the same zlib, can be made again. */
export function repackingProbe(target: Target): Probe {
  const chunks: Buffer[] = [];
  return {
    update: (chunk) => void chunks.push(Buffer.from(chunk)),
    async finish() {
      for (const level of isBySizeAlone(target) ? [] : USUAL_LEVELS) {
        const comparison = await createComparison(target);
        comparison.update(gzipSync(Buffer.concat(chunks), { level }));
        if (!comparison.matches()) continue;
        const explanation = "The bytes match once the file is packed with gzip: it was unpacked after it was measured.";
        return { diagnosis: "compression", explanation, nextStep: UNPACKED_ON_THE_WAY };
      }
      return undefined;
    },
  };
}
