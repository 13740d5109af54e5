import { createGunzip } from "node:zlib";
import { inflate, type Sink, ZLIB_OPTIONS } from "./decoder.ts";
import type { Feed } from "./feed.ts";

/** Unpacks every member, and checks each one's CRC and length. */
export async function unpackGzip(feed: Feed, sink: Sink): Promise<void> {
  await inflate(feed, createGunzip(ZLIB_OPTIONS), sink);
  // zlib stops in silence at a zero after a member, whatever follows it.
  await feed.expectEnd();
}
