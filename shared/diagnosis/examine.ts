import { binaryKindOf } from "../table/content.ts";
import { PACKED_ENDING } from "../table/counting.ts";
import { packingOf } from "../table/packed/unpacker.ts";
import { isParquet } from "../table/parquet-footer.ts";
import type { Cause, Probe } from "./cause.ts";
import { isBySizeAlone, type Target } from "./comparison.ts";
import { algorithmProbes, compositeProbes, type Unmatched } from "./digest-probes.ts";
import { errorPageIn } from "./error-page.ts";
import {
  MAX_REPACK_BYTES,
  parquetProbe,
  repackingProbe,
  UNPACKED_ON_THE_WAY,
  unpackingProbe,
} from "./packing-probes.ts";
import { textProbes } from "./text-probes.ts";

const HEAD_BYTES = 64 * 1024;
/** Each probe hashes the file once more. Of a larger file, nothing is read. */
export const MAX_EXAMINED_BYTES = 256 * 2 ** 20;
/** Rewrites make strings of their chunks. */
const MAX_CHUNK_BYTES = 2 ** 20;

export interface Suspect {
  readonly path: string;
  readonly size: number;
  /** What the claim says that the file is not; undefined if no change of the bytes could be tested against it. */
  readonly target: Target | undefined;
  readonly unmatched: Unmatched | undefined;
  /** One of its digests matches, so it is the producer's file and only the manifest can be wrong. */
  readonly isIntact: boolean;
  /** Its size is not claimed, or is not the claimed one. */
  readonly mayDifferInSize: boolean;
}

/** Reads a failing file once, and gives every cause that its bytes show, the best founded first. */
export async function examine(suspect: Suspect, chunks: AsyncIterable<Uint8Array>): Promise<Cause[]> {
  let head = Buffer.alloc(0);
  let probes: Probe[] | undefined;
  async function begin(): Promise<Probe[]> {
    const started = await probesFor(suspect, head);
    await feed(started, head);
    return started;
  }

  for await (const chunk of chunks) {
    const wanted = HEAD_BYTES - head.length;
    if (!probes) head = Buffer.concat([head, chunk.subarray(0, wanted)]);
    if (head.length < HEAD_BYTES) continue;
    probes ??= await begin();
    await feed(probes, chunk.subarray(wanted));
  }
  const causes: (Cause | undefined)[] = [];
  for (const probe of probes ?? (await begin())) causes.push(await probe.finish());
  return causes.filter((cause) => cause !== undefined);
}

async function feed(probes: readonly Probe[], bytes: Uint8Array): Promise<void> {
  for (let at = 0; at < bytes.length; at += MAX_CHUNK_BYTES) {
    for (const probe of probes) await probe.update(bytes.subarray(at, at + MAX_CHUNK_BYTES));
  }
}

async function probesFor(suspect: Suspect, head: Buffer): Promise<Probe[]> {
  const { size, target, unmatched, isIntact } = suspect;
  const packing = packingOf(head);
  const ofDigest = unmatched
    ? [...(await algorithmProbes(unmatched)), ...(await compositeProbes(unmatched, size))]
    : [];
  const ofPacking = packing ? [await unpackingProbe(packing, target)] : [];
  if (isIntact) return [...ofDigest, ...ofPacking];

  const ofChange = target ? await textProbes(target, head, size) : [];
  if (target && !packing && size <= MAX_REPACK_BYTES) ofChange.push(repackingProbe(target));
  if (isParquet(head)) ofPacking.push(parquetProbe(size));
  const ofHead = { update() {}, finish: () => causeInHead(suspect, head) };
  // A digest that matches is proof. A size that fits counts for less than what the file plainly is.
  return target && isBySizeAlone(target)
    ? [ofHead, ...ofPacking, ...ofChange]
    : [...ofDigest, ...ofChange, ...ofPacking, ofHead];
}

function causeInHead({ path, size, target, mayDifferInSize }: Suspect, head: Buffer): Cause | undefined {
  if (!mayDifferInSize) return undefined;
  const page = errorPageIn(path, head, size);
  if (page) return { ...page, isByLooks: true };
  const ending = PACKED_ENDING.exec(path)?.[0];
  const isPlainText = head.includes("\n") && !binaryKindOf(head.toString("latin1"), undefined);
  if (!target || !ending || !isPlainText) return undefined;
  const explanation = `Its name ends in ${ending}, but it holds plain text: it was unpacked on the way.`;
  return { diagnosis: "compression", explanation, nextStep: UNPACKED_ON_THE_WAY, isByLooks: true };
}
