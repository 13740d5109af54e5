import { Transform } from "node:stream";
import zlib from "node:zlib";
import { createHasher } from "../../digest/hasher.ts";
import { type Decoder, type Sink, zlibDecoder } from "./decoder.ts";
import type { Feed } from "./feed.ts";
import { UnpackError } from "./unpack-error.ts";

// The frames of RFC 8878 are walked here, so that both decoders refuse the same files and see one frame at a time.
const MAGIC = 0xfd2fb528;
/** The lowest four bits are free. */
const SKIPPABLE_MAGIC = 0x184d2a50;
const MAX_BLOCK_BYTES = 128 * 1024;
/** What `zstd --long` uses, and the most that `zstd -d` accepts unasked. */
const MAX_WINDOW_MIB = 128;
const RUN_LENGTH_BLOCK = 1;

interface Header {
  readonly bytes: Buffer;
  readonly contentSize: number | undefined;
  readonly hasChecksum: boolean;
}

export async function unpackZstd(feed: Feed, sink: Sink): Promise<void> {
  while ((await feed.peek()).length > 0) {
    const magic = await feed.take(4);
    if (magic.readUInt32LE() === MAGIC) await unpackFrame(feed, await readHeader(feed, magic), sink);
    else if ((magic.readUInt32LE() & ~0xf) === SKIPPABLE_MAGIC) await feed.skip((await feed.take(4)).readUInt32LE());
    else throw new UnpackError("is damaged (other bytes follow its end)");
  }
}

async function readHeader(feed: Feed, magic: Buffer): Promise<Header> {
  const descriptor = (await feed.take(1)).readUInt8();
  const isOneSegment = (descriptor & 0x20) !== 0;
  const window = await feed.take(isOneSegment ? 0 : 1);
  const dictionary = await feed.take((1 << (descriptor & 3)) >> 1);
  const size = await feed.take(descriptor >> 6 === 0 ? Number(isOneSegment) : 1 << (descriptor >> 6));
  if (dictionary.some((byte) => byte !== 0)) throw new UnpackError("needs a dictionary");

  const statedSize = size.reduceRight((sum, byte) => sum * 256 + byte, 0) + (size.length === 2 ? 256 : 0);
  const windowBytes = isOneSegment ? statedSize : 2 ** (7 + (window.readUInt8() >> 3)) * (8 + (window.readUInt8() & 7));
  if (windowBytes > MAX_WINDOW_MIB * 2 ** 20) throw new UnpackError(`needs a window above ${MAX_WINDOW_MIB} MiB`);
  return {
    bytes: Buffer.concat([magic, Uint8Array.of(descriptor), window, dictionary, size]),
    contentSize: size.length > 0 ? statedSize : undefined,
    hasChecksum: (descriptor & 4) !== 0,
  };
}

async function unpackFrame(feed: Feed, header: Header, sink: Sink): Promise<void> {
  const decoder = nativeDecoder(sink) ?? (await portableDecoder(header, sink));
  await decoder.write(header.bytes);
  for (let isLast = false; !isLast; ) {
    const start = await feed.take(3);
    const bits = start.readUIntLE(0, 3);
    if (bits >> 3 > MAX_BLOCK_BYTES) throw new UnpackError("is damaged (a block is too large)");
    const body = await feed.take(((bits >> 1) & 3) === RUN_LENGTH_BLOCK ? 1 : bits >> 3);
    await decoder.write(Buffer.concat([start, body]));
    isLast = (bits & 1) === 1;
  }
  if (header.hasChecksum) await decoder.write(await feed.take(4));
  await decoder.end();
}

/** Node has zstd from 22.15 on. */
function nativeDecoder(sink: Sink): Decoder | undefined {
  const create: unknown = Reflect.get(zlib, "createZstdDecompress");
  const stream: unknown = typeof create === "function" ? create({ chunkSize: MAX_BLOCK_BYTES }) : undefined;
  return stream instanceof Transform ? zlibDecoder(stream, sink) : undefined;
}

/** fzstd checks neither a frame's size nor its checksum, so that is done here. */
async function portableDecoder({ contentSize, hasChecksum }: Header, sink: Sink): Promise<Decoder> {
  const { Decompress } = await import("fzstd");
  const hasher = hasChecksum ? await createHasher("xxh64") : undefined;
  const blocks: Uint8Array[] = [];
  const stream = new Decompress((block) => void blocks.push(block));
  let lastWritten: Uint8Array = new Uint8Array();
  let size = 0;

  function push(chunk: Uint8Array, isFinal: boolean): void {
    try {
      stream.push(chunk, isFinal);
    } catch {
      throw new UnpackError("is damaged (a block cannot be decoded)");
    }
    for (const block of blocks.splice(0)) {
      size += block.length;
      hasher?.update(block);
      sink(block);
    }
  }

  return {
    async write(chunk) {
      lastWritten = chunk;
      push(chunk, false);
    },
    async end() {
      push(new Uint8Array(), true);
      const checksum = hasher?.digest().subarray(4).reverse();
      hasher?.release?.();
      if (size !== (contentSize ?? size) || checksum?.equals(lastWritten) === false) {
        throw new UnpackError("is damaged (it does not match its own size or checksum)");
      }
    },
  };
}
