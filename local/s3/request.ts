import type { IncomingMessage, ServerResponse } from "node:http";
import type { Readable } from "node:stream";
import type { ObjectName } from "../../shared/storage/object-store.ts";
import { S3Error } from "./s3-error.ts";

const MAX_KEY_BYTES = 1024;

export type Headers = Readonly<Record<string, string>>;

/** `key` is empty in a call on a bucket, and `bucket` too in a call on the service. */
export interface S3Request extends ObjectName {
  readonly method: string;
  /** As sent: still percent-encoded. */
  readonly path: string;
  readonly query: Readonly<Record<string, string>>;
  readonly headers: Headers;
  /** Asking for the body is what answers `Expect: 100-continue`. */
  body(): AsyncIterable<Buffer>;
}

export interface Reply {
  /** @default 200 */
  readonly status?: number;
  readonly headers?: Readonly<Record<string, string | number>>;
  readonly body?: string | Buffer | Readable;
}

export function parseRequest(incoming: IncomingMessage, response: ServerResponse): S3Request {
  // Not `new URL()`, which would resolve the `..` in a key.
  const [path, search] = splitOnce(incoming.url ?? "/", "?");
  const headers = Object.entries(incoming.headersDistinct).map(([name, values = []]) => [name, values.join(",")]);
  return {
    ...parseObjectPath(path),
    method: incoming.method ?? "GET",
    path,
    query: Object.fromEntries(new URLSearchParams(search)),
    headers: Object.fromEntries(headers),
    body() {
      if (incoming.headers.expect !== undefined) response.writeContinue();
      // The socket must outlive a refused body, to carry the refusal.
      return incoming.iterator({ destroyOnReturn: false });
    },
  };
}

export function parseObjectPath(path: string): ObjectName {
  let decoded: string;
  try {
    decoded = decodeURIComponent(path);
  } catch {
    throw new S3Error("InvalidURI", "The path is not percent-encoded UTF-8.");
  }
  const [bucket, key] = splitOnce(decoded.replace(/^\//, ""), "/");
  return { bucket, key: checkedKey(key) };
}

export function checkedKey(key: string): string {
  if (Buffer.byteLength(key) > MAX_KEY_BYTES) {
    throw new S3Error("KeyTooLongError", `A key may have at most ${MAX_KEY_BYTES} bytes.`);
  }
  return key;
}

export function wholeNumber(name: string, text: string | undefined): number {
  if (text === undefined || !/^\d{1,15}$/.test(text)) {
    throw new S3Error("InvalidArgument", `${name} must be a whole number.`);
  }
  return Number(text);
}

export function splitOnce(text: string, separator: string): [string, string] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, ""] : [text.slice(0, at), text.slice(at + separator.length)];
}

/** How S3 spells a key in events and in listings with `encoding-type=url`. */
export function formEncode(key: string): string {
  return new URLSearchParams({ "": key }).toString().slice(1).replaceAll("%2F", "/");
}
