import { crc32, createInflateRaw } from "node:zlib";
import { inflate, type Sink, ZLIB_OPTIONS } from "./decoder.ts";
import type { Feed } from "./feed.ts";
import { EndsEarlyError, UnpackError } from "./unpack-error.ts";

const LOCAL_HEADER = 0x04034b50;
const DESCRIPTOR = 0x08074b50;
const DIRECTORY_ENTRY = 0x02014b50;
const ZIP64_END = 0x06064b50;
const ZIP64_LOCATOR = 0x07064b50;
const END = 0x06054b50;

const STORED = 0;
const DEFLATED = 8;
const ZIP64_FIELD = 1;
const TOO_LARGE = 0xffffffff;
const MAX_ENTRIES = 1000;

/** Folders, and what file managers add unasked. */
const NOT_DATA = /[/\\]$|^__MACOSX\/|(^|\/)(\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini)$/;
const OFFICE_PART = /^(\[Content_Types\]\.xml$|mimetype$|(_rels|docProps|xl)\/)/;

interface Sums {
  readonly crc: number;
  readonly packedSize: number;
  readonly size: number;
}

interface Entry {
  readonly name: string;
  readonly method: number;
  readonly isZip64: boolean;
  /** Whether its sums follow its data, as they do from a writer that could not go back. */
  readonly hasDescriptor: boolean;
  readonly stated: Sums;
}

/** Unpacks the one file of an archive, front to back. `open` gets its name; other entries go to `discard`. */
export async function unpackZip(feed: Feed, open: (name: string) => Sink, discard: Sink): Promise<void> {
  let entries = 0;
  let files = 0;
  let signature = await readSignature(feed);
  for (; signature === LOCAL_HEADER; signature = await readSignature(feed)) {
    const entry = await readEntry(feed);
    const isData = !NOT_DATA.test(entry.name);
    if (++entries > MAX_ENTRIES) throw new UnpackError(`has more than ${MAX_ENTRIES} entries`);
    if (isData && ++files > 1) throw new UnpackError("holds more than one file");
    await unpackEntry(feed, entry, isData ? open(entry.name) : discard);
  }
  // An archive that was changed in place can still hold files that its directory no longer lists.
  if ((await readDirectory(feed, signature)) !== entries) throw damaged("its directory lists other files");
  if (files === 0) throw new UnpackError("holds no file");
}

async function readSignature(feed: Feed): Promise<number> {
  return (await feed.take(4)).readUInt32LE();
}

async function readEntry(feed: Feed): Promise<Entry> {
  const header = await feed.take(26);
  const [flags, method] = [header.readUInt16LE(2), header.readUInt16LE(4)];
  const name = (await feed.take(header.readUInt16LE(22))).toString();
  const zip64 = fieldOf(await feed.take(header.readUInt16LE(24)), ZIP64_FIELD);
  if (OFFICE_PART.test(name)) throw new UnpackError("is a workbook or another Office document");
  if (flags & 1) throw new UnpackError("is encrypted");
  if (method !== STORED && method !== DEFLATED) throw new UnpackError(`uses method ${method}, which is not Deflate`);

  const sizeAt = (narrow: number, wide: number) =>
    header.readUInt32LE(narrow) === TOO_LARGE && zip64 && zip64.length >= 16
      ? Number(zip64.readBigUInt64LE(wide))
      : header.readUInt32LE(narrow);
  const stated = { crc: header.readUInt32LE(10), packedSize: sizeAt(14, 8), size: sizeAt(18, 0) };
  return { name, method, isZip64: zip64 !== undefined, hasDescriptor: (flags & 8) !== 0, stated };
}

function fieldOf(extra: Buffer, id: number): Buffer | undefined {
  for (let at = 0; at + 4 <= extra.length; at += 4 + extra.readUInt16LE(at + 2)) {
    if (extra.readUInt16LE(at) === id) return extra.subarray(at + 4, at + 4 + extra.readUInt16LE(at + 2));
  }
  return undefined;
}

async function unpackEntry(feed: Feed, entry: Entry, sink: Sink): Promise<void> {
  const seen = { crc: 0, size: 0 };
  const summing: Sink = (chunk) => {
    if (chunk.length === 0) return;
    seen.crc = crc32(chunk, seen.crc);
    seen.size += chunk.length;
    sink(chunk);
  };
  if (entry.method === STORED && entry.hasDescriptor && entry.stated.packedSize === 0) {
    await pourUpToDescriptor(feed, summing, seen);
    return feed.skip(entry.isZip64 || seen.size >= TOO_LARGE ? 12 : 4);
  }

  const start = feed.offset;
  if (entry.method === STORED) await feed.pour(entry.stated.packedSize, summing);
  else if (entry.hasDescriptor || entry.stated.packedSize > 0)
    await inflate(feed, createInflateRaw(ZLIB_OPTIONS), summing);
  const packedSize = feed.offset - start;
  const isWide = entry.isZip64 || Math.max(packedSize, seen.size) >= TOO_LARGE;
  const stated = entry.hasDescriptor ? await readDescriptor(feed, isWide) : entry.stated;
  if (stated.crc !== seen.crc || stated.size !== seen.size || stated.packedSize !== packedSize) {
    throw damaged("a file does not match its own size or CRC");
  }
}

async function readDescriptor(feed: Feed, isWide: boolean): Promise<Sums> {
  const first = await readSignature(feed);
  const crc = first === DESCRIPTOR ? (await feed.take(4)).readUInt32LE() : first;
  const sizes = await feed.take(isWide ? 16 : 8);
  return isWide
    ? { crc, packedSize: Number(sizes.readBigUInt64LE(0)), size: Number(sizes.readBigUInt64LE(8)) }
    : { crc, packedSize: sizes.readUInt32LE(0), size: sizes.readUInt32LE(4) };
}

/** Stored data of unstated length ends at the first descriptor that fits it, of which this takes twelve bytes. */
async function pourUpToDescriptor(feed: Feed, sink: Sink, seen: { crc: number; size: number }): Promise<void> {
  const wanted = 12;
  let held = Buffer.alloc(0);
  for (;;) {
    const chunk = await feed.peek();
    if (chunk.length === 0) throw new EndsEarlyError();
    const bytes = Buffer.concat([held, chunk]);
    let poured = 0;
    const next = (from: number) => bytes.indexOf("PK\x07\x08", from, "latin1");
    for (let at = next(0); at !== -1 && at + wanted <= bytes.length; at = next(at + 1)) {
      sink(bytes.subarray(poured, at));
      poured = at;
      if (bytes.readUInt32LE(at + 8) !== seen.size % 2 ** 32) continue;
      if (bytes.readUInt32LE(at + 4) !== seen.crc) throw damaged("a file does not match its own size or CRC");
      return feed.advance(at + wanted - held.length);
    }
    const safe = Math.max(poured, bytes.length - wanted + 1);
    sink(bytes.subarray(poured, safe));
    held = bytes.subarray(safe);
    feed.advance(chunk.length);
  }
}

/** Reads to the archive's end, and gives the number of entries in its directory. */
async function readDirectory(feed: Feed, first: number): Promise<number> {
  let entries = 0;
  for (let signature = first; signature !== END; signature = await readSignature(feed)) {
    if (signature === DIRECTORY_ENTRY) {
      const entry = await feed.take(42);
      await feed.skip(entry.readUInt16LE(24) + entry.readUInt16LE(26) + entry.readUInt16LE(28));
      entries++;
    } else if (signature === ZIP64_END) await feed.skip(Number((await feed.take(8)).readBigUInt64LE()));
    else if (signature === ZIP64_LOCATOR) await feed.skip(16);
    else throw damaged("a header is not where it should be");
  }
  await feed.skip((await feed.take(18)).readUInt16LE(16));
  await feed.expectEnd();
  return entries;
}

function damaged(cause: string): UnpackError {
  return new UnpackError(`is damaged (${cause})`);
}
