import { LF } from "../table/ascii.ts";
import { binaryKindOf } from "../table/content.ts";
import { detectEncoding } from "../table/encoding.ts";
import type { Cause, Probe } from "./cause.ts";
import { createComparison, isBySizeAlone, type Target, whatMatches } from "./comparison.ts";
import {
  inTurn,
  LINE_REWRITES,
  type MarkRewrite,
  markRewritesFor,
  type Rewrite,
  SUBTLE_LINE_REWRITES,
} from "./rewrites.ts";

/** By size alone, a change of fewer bytes than this could be anything. */
const MIN_LINE_ENDS = 2;

interface Suspicion {
  readonly lines?: Rewrite;
  readonly mark?: MarkRewrite;
}

/** One probe for each way in which line ends and byte order marks get changed, the simplest first. */
export function textProbes(target: Target, head: Buffer, size: number): Promise<Probe[]> {
  const bySize = isBySizeAlone(target);
  const isText = detectEncoding(head).encoding !== "bytes" || !binaryKindOf(head.toString("latin1"), undefined);
  // A transfer in text mode mangles binary files too, but only a digest can show that.
  if (bySize && !isText) return Promise.resolve([]);
  const marks = isText ? markRewritesFor(head).filter(({ isVisible }) => isVisible || !bySize) : [];
  const fitting = LINE_REWRITES.filter(({ growth }) => target.size === undefined || (target.size - size) * growth >= 0);
  const suspicions: Suspicion[] = [
    ...marks.map((mark) => ({ mark })),
    ...[...fitting, ...(bySize ? [] : SUBTLE_LINE_REWRITES)].map((lines) => ({ lines })),
    ...marks.flatMap((mark) => LINE_REWRITES.map((lines) => ({ mark, lines }))),
  ];
  return Promise.all(suspicions.map((suspicion) => probeFor(suspicion, target, size)));
}

async function probeFor({ lines, mark }: Suspicion, target: Target, size: number): Promise<Probe> {
  const comparison = await createComparison(target);
  const rewrite = inTurn([mark?.before?.(), lines?.start(), mark?.after?.()]);
  let canMatch = true;
  let lastByte: number | undefined;
  return {
    update(chunk) {
      lastByte = chunk.at(-1) ?? lastByte;
      canMatch &&= comparison.update(rewrite(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length), false));
    },
    finish() {
      if (canMatch) comparison.update(rewrite(Buffer.alloc(0), true));
      if (!comparison.matches()) return undefined;
      // A file that was cut can be short by the number of its lines, but it hardly ends with a whole line as well.
      const missing = (target.size ?? size) - size;
      const isChance = Math.abs(missing) < MIN_LINE_ENDS || (missing > 0 && lastByte !== LF);
      return lines && isBySizeAlone(target) && isChance ? undefined : causeOf({ lines, mark }, target);
    },
  };
}

function causeOf({ lines, mark }: Suspicion, target: Target): Cause {
  const match = `${whatMatches(target)} once ${[mark?.once, lines?.once].filter(Boolean).join(" and ")}`;
  const isTransfer = !mark && LINE_REWRITES.some((rewrite) => rewrite === lines);
  if (isTransfer) {
    return {
      diagnosis: "line-endings",
      explanation: `${match}: the transfer was probably in text mode.`,
      nextStep: "Ask the producer to send the file again in binary mode, and with any conversion by Git turned off.",
    };
  }
  return {
    diagnosis: lines && !mark?.changesEncoding ? "line-endings" : "byte-order-mark",
    explanation: `${match}: an editor or a script probably saved the file again.`,
    nextStep:
      "Ask the producer to send the file as it was when the manifest was written, or to write the manifest last.",
  };
}
