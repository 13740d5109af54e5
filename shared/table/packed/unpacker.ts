import type { Uncountable } from "../counting.ts";
import type { Sink } from "./decoder.ts";
import { Feed } from "./feed.ts";
import { unpackGzip } from "./gzip.ts";
import { EndsEarlyError, UnpackError } from "./unpack-error.ts";
import { unpackZip } from "./zip.ts";
import { unpackZstd } from "./zstd.ts";

export type Packing = "gzip" | "zstd" | "zip";

/** Await each call before the next. */
export interface Unpacker {
  update(chunk: Uint8Array): Promise<void>;
  /** Why the bytes that came out cannot be trusted; undefined if they can. */
  finish(): Promise<Uncountable | undefined>;
}

/** Takes unpacked bytes, valid only during the call. Returning false says that it wants no more. */
export type Receiver = (chunk: Uint8Array) => boolean;

/** Real tables shrink to between a third and a fiftieth. Deflate's best is about 1,030 to 1. */
const MAX_RATIO = 500;
/** Up to here any ratio is harmless. */
const FREE_BYTES = 256 * 2 ** 20;

const NOUNS: Record<Packing, string> = { gzip: "gzip stream", zstd: "zstd stream", zip: "zip archive" };

class EnoughError extends Error {}

/** Goes by the first four bytes, whatever the file's name. */
export function packingOf(head: Uint8Array): Packing | undefined {
  const start = Buffer.from(head.subarray(0, 4)).toString("hex");
  if (start.startsWith("1f8b")) return "gzip";
  if (/^(28b52ffd|5.2a4d18)/.test(start)) return "zstd";
  return /^504b(0304|0506)/.test(start) ? "zip" : undefined;
}

/** Unpacks in bounded memory. `open` is called at most once, in a zip archive with the name of its file. */
export function createUnpacker(packing: Packing, open: (name?: string) => Receiver): Unpacker {
  const feed = new Feed();
  let unpackedBytes = 0;
  const sinkFor =
    (receive: Receiver): Sink =>
    (chunk) => {
      unpackedBytes += chunk.length;
      if (unpackedBytes > FREE_BYTES + feed.offset * MAX_RATIO) {
        throw new UnpackError(`unpacks to more than ${MAX_RATIO} times its size`);
      }
      if (!receive(chunk)) throw new EnoughError();
    };

  async function unpack(): Promise<void> {
    if (packing === "gzip") return unpackGzip(feed, sinkFor(open()));
    if (packing === "zstd") return unpackZstd(feed, sinkFor(open()));
    const discard = sinkFor(() => true);
    return unpackZip(feed, (name) => sinkFor(open(name)), discard);
  }

  // Settled, so that a failure waits for `finish` and is not reported as unhandled.
  const outcome = Promise.allSettled([unpack().finally(() => feed.close())]);
  return {
    update: (chunk) => feed.put(chunk),
    async finish() {
      feed.close();
      const [result] = await outcome;
      if (result.status === "fulfilled" || result.reason instanceof EnoughError) return undefined;
      const subject = `its ${NOUNS[packing]}`;
      if (result.reason instanceof EndsEarlyError) return { uncountable: `${subject} ends early`, endsEarly: true };
      if (result.reason instanceof UnpackError) return { uncountable: `${subject} ${result.reason.message}` };
      throw result.reason;
    },
  };
}
