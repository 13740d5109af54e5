import { createHash } from "node:crypto";
import { splitOnce } from "./request.ts";
import { S3Error } from "./s3-error.ts";
import type { SignedRequest } from "./signature.ts";

const MAX_LINE_BYTES = 1024;
const MAX_TRAILER_LINES = 16;
const CHUNK_HEADER = /^([\da-f]{1,12})(?:;chunk-signature=(\w+))?$/i;

/** Yields the bytes of an `aws-chunked` body, and puts the headers that follow them in `trailers`. */
export async function* decodeAwsChunked(request: SignedRequest, trailers: Map<string, string>): AsyncGenerator<Buffer> {
  const isSigned = request.headers["x-amz-content-sha256"] !== "STREAMING-UNSIGNED-PAYLOAD-TRAILER";
  const reader = new Reader(request.body());
  try {
    for (;;) {
      const [, hexSize, signature = ""] = CHUNK_HEADER.exec((await reader.line()) ?? "") ?? [];
      if (hexSize === undefined) throw malformed();
      const size = Number.parseInt(hexSize, 16);
      const sha256 = isSigned ? createHash("sha256") : undefined;
      for await (const bytes of reader.bytes(size)) {
        sha256?.update(bytes);
        yield bytes;
      }
      if (sha256) request.verifyNext("chunk", sha256.digest("hex"), signature);
      if (size === 0) break;
      if ((await reader.line()) !== "") throw malformed();
    }
    const signature = await readTrailers(reader, trailers);
    if (isSigned && trailers.size > 0) {
      const text = [...trailers].map(([name, value]) => `${name}:${value}\n`).join("");
      request.verifyNext("trailer", createHash("sha256").update(text).digest("hex"), signature);
    }
  } finally {
    await reader.release();
  }
}

/** Gives their signature, which is empty if they have none. */
async function readTrailers(reader: Reader, trailers: Map<string, string>): Promise<string> {
  let signature = "";
  for (let count = 0; count < MAX_TRAILER_LINES; count++) {
    const line = await reader.line();
    if (line === undefined) return signature;
    const [name, value] = splitOnce(line, ":");
    if (name === "x-amz-trailer-signature") signature = value;
    else if (name !== "") trailers.set(name.toLowerCase(), value.trim());
  }
  throw malformed();
}

function malformed(): S3Error {
  return new S3Error("IncompleteBody", "The aws-chunked body is malformed or cut short.");
}

class Reader {
  readonly #source: AsyncIterator<Buffer>;
  #unread: Buffer = Buffer.alloc(0);

  constructor(source: AsyncIterable<Buffer>) {
    this.#source = source[Symbol.asyncIterator]();
  }

  /** Undefined at the end of the body. */
  async line(): Promise<string | undefined> {
    while (!this.#unread.includes("\n")) {
      if (this.#unread.length > MAX_LINE_BYTES) throw malformed();
      if (await this.#readMore()) continue;
      return this.#unread.length === 0 ? undefined : this.#take(this.#unread.length).toString("latin1");
    }
    return this.#take(this.#unread.indexOf("\n") + 1)
      .toString("latin1")
      .trimEnd();
  }

  async *bytes(count: number): AsyncGenerator<Buffer> {
    for (let left = count; left > 0; ) {
      if (this.#unread.length === 0 && !(await this.#readMore())) throw malformed();
      const bytes = this.#take(left);
      left -= bytes.length;
      yield bytes;
    }
  }

  async release(): Promise<void> {
    await this.#source.return?.();
  }

  #take(maxBytes: number): Buffer {
    const taken = this.#unread.subarray(0, maxBytes);
    this.#unread = this.#unread.subarray(taken.length);
    return taken;
  }

  async #readMore(): Promise<boolean> {
    const { done, value } = await this.#source.next();
    if (done) return false;
    this.#unread = this.#unread.length === 0 ? value : Buffer.concat([this.#unread, value]);
    return true;
  }
}
