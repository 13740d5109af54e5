export interface ObjectName {
  readonly bucket: string;
  readonly key: string;
}

export interface ObjectVersion extends ObjectName {
  readonly version: string;
}

export interface ObjectInfo {
  readonly version: string;
  readonly size: number;
  /** Opaque; good only for a `WriteCondition`. */
  readonly etag: string;
}

/** What an object says of itself. */
export interface ObjectDescription {
  readonly size: number;
  /** User metadata, under lower-case names. */
  readonly metadata: Record<string, string>;
  /** Each algorithm and value as S3 spells it. An ETag is not among them, since it need not be a digest. */
  readonly checksums: { readonly algorithm: string; readonly value: string; readonly composite: boolean }[];
}

/** What must be current at the key for a write to happen. */
export type WriteCondition = { readonly absent: true } | { readonly etag: string };

export interface WriteOptions {
  readonly condition?: WriteCondition;
  readonly contentType?: string;
}

export interface ListRequest {
  readonly bucket: string;
  readonly prefix?: string;
  /** Leave out whatever lies in a deeper folder. */
  readonly shallow?: boolean;
  /** The `next` of the page before. */
  readonly after?: string;
  /** How many versions, current or not, one call may look at: 1,000 at most, and by default. */
  readonly limit?: number;
}

export interface ListPage {
  /** The current version of each key, in key order; null where that is a delete marker. */
  readonly objects: readonly { readonly key: string; readonly version: string | null }[];
  /** There while more may follow, even after an empty page. */
  readonly next?: string;
}

/** The pinned version was deleted for good. */
export class VersionGoneError extends Error {
  override readonly name = "VersionGoneError";
}

/** The version is in an archive storage class, and cannot be read until it is restored. */
export class ArchivedError extends Error {
  override readonly name = "ArchivedError";
}

/** A `WriteCondition` did not hold, possibly against the caller's own retried write. */
export class ConditionFailedError extends Error {
  override readonly name = "ConditionFailedError";
}

/** Versioned buckets. Any error but the three above is a fault of ours, and says nothing about the data. */
export interface ObjectStore {
  /** The current version; undefined when there is none, and never for a refused or failed call. */
  head(object: ObjectName): Promise<ObjectInfo | undefined>;
  describe(object: ObjectVersion): Promise<ObjectDescription>;
  /** Streams from `start` to just before `end`. Gives every byte or throws: a broken body is resumed at its offset. */
  read(object: ObjectVersion, range?: { readonly start: number; readonly end?: number }): AsyncIterable<Uint8Array>;
  /** The whole current version of a small object of our own. */
  get(object: ObjectName): Promise<Uint8Array | undefined>;
  /** Gives the new version. If a streamed body throws, nothing is written and its error is passed on. */
  put(object: ObjectName, body: Uint8Array | AsyncIterable<Uint8Array>, options?: WriteOptions): Promise<string>;
  /** Gives the copy's version. */
  copy(from: ObjectVersion & { readonly size: number }, to: ObjectName): Promise<string>;
  /** Adds a delete marker; every version stays. */
  hide(object: ObjectName): Promise<void>;
  list(request: ListRequest): Promise<ListPage>;
}
