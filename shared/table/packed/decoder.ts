import type { Transform } from "node:stream";
import { finished } from "node:stream/promises";
import type { Zlib } from "node:zlib";
import type { Feed } from "./feed.ts";
import { EndsEarlyError, UnpackError } from "./unpack-error.ts";

/** Takes unpacked bytes, which are valid only during the call. An error that it throws stops the unpacking. */
export type Sink = (chunk: Uint8Array) => void;

export interface Decoder {
  write(chunk: Uint8Array): Promise<void>;
  end(): Promise<void>;
}

/** Each piece of output costs a trip to another thread, so the pieces are larger than zlib's own 16 KiB. */
export const ZLIB_OPTIONS = { chunkSize: 256 * 1024 };
/** The feed moves on once a write is done, and the limit on unpacked bytes goes by the feed. */
const MAX_WRITE_BYTES = 64 * 1024;

/** Puts a stream of node:zlib behind promises, which reject with an `UnpackError` where the data is at fault. */
export function zlibDecoder(stream: Transform, sink: Sink): Decoder {
  let failure: unknown;
  let wake = () => {};
  stream.on("data", (chunk: Buffer) => {
    try {
      if (failure === undefined) sink(chunk);
    } catch (error) {
      failure = error;
      stream.destroy();
    }
  });
  const done = finished(stream).catch((error: unknown) => {
    failure ??= faultOf(error);
    wake();
  });
  return {
    async write(chunk) {
      await new Promise<void>((resolve) => {
        wake = resolve;
        if (failure !== undefined) resolve();
        else stream.write(chunk, (error) => error ?? resolve());
      });
      if (failure !== undefined) throw failure;
    },
    async end() {
      stream.end();
      await done;
      if (failure !== undefined) throw failure;
    },
  };
}

/** Unpacks until the stream finds its own end, and leaves what follows in the feed. */
export async function inflate(feed: Feed, stream: Transform & Zlib, sink: Sink): Promise<void> {
  const decoder = zlibDecoder(stream, sink);
  for (;;) {
    const chunk = (await feed.peek()).subarray(0, MAX_WRITE_BYTES);
    const before = stream.bytesWritten;
    if (chunk.length > 0) await decoder.write(chunk);
    const used = stream.bytesWritten - before;
    feed.advance(used);
    if (used === 0 || used < chunk.length) return decoder.end();
  }
}

/** Running out of memory is our fault, and must not be taken for damage. */
function faultOf(error: unknown): unknown {
  if (!(error instanceof Error && "code" in error && typeof error.code === "string")) return error;
  if (error.code === "Z_BUF_ERROR") return new EndsEarlyError();
  const isDamage = /^(Z_DATA_ERROR|Z_NEED_DICT|ZSTD_error_(?!memory))/.test(error.code);
  return isDamage ? new UnpackError(`is damaged (${error.message.toLowerCase()})`) : error;
}
