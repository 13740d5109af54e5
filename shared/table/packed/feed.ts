import { EndsEarlyError, UnpackError } from "./unpack-error.ts";

/** Lets a decoder ask for bytes as it needs them, while a pass hands them over a chunk at a time. */
export class Feed {
  /** How many bytes the decoder has taken. */
  offset = 0;
  #chunk: Uint8Array = new Uint8Array();
  #isClosed = false;
  #wakeDecoder = () => {};
  #wakePass = () => {};

  /** Resolves when the decoder is done with the chunk. */
  put(chunk: Uint8Array): Promise<void> {
    if (this.#isClosed || chunk.length === 0) return Promise.resolve();
    this.#chunk = chunk;
    this.#wakeDecoder();
    return new Promise((resolve) => {
      this.#wakePass = resolve;
    });
  }

  /** By the pass when the file has ended, or by the decoder when it wants no more. */
  close(): void {
    this.#isClosed = true;
    this.#wakeDecoder();
    this.#wakePass();
  }

  /** The bytes that come next, valid until the next `peek`. Empty only at the end of the file. */
  async peek(): Promise<Uint8Array> {
    if (this.#chunk.length === 0 && !this.#isClosed) {
      this.#wakePass();
      await new Promise<void>((resolve) => {
        this.#wakeDecoder = resolve;
      });
    }
    return this.#chunk;
  }

  advance(bytes: number): void {
    this.#chunk = this.#chunk.subarray(bytes);
    this.offset += bytes;
  }

  /** Hands exactly that many bytes to `use`, in pieces. */
  async pour(bytes: number, use: (piece: Uint8Array) => void): Promise<void> {
    for (let left = bytes; left > 0; ) {
      const piece = (await this.peek()).subarray(0, left);
      if (piece.length === 0) throw new EndsEarlyError();
      this.advance(piece.length);
      left -= piece.length;
      use(piece);
    }
  }

  async take(bytes: number): Promise<Buffer> {
    const taken = Buffer.allocUnsafe(bytes);
    let filled = 0;
    await this.pour(bytes, (piece) => {
      taken.set(piece, filled);
      filled += piece.length;
    });
    return taken;
  }

  /** Zeros may pad a file to a block's size. Anything else could be records that would go uncounted. */
  async expectEnd(): Promise<void> {
    for (let rest = await this.peek(); rest.length > 0; rest = await this.peek()) {
      if (rest.some((byte) => byte !== 0)) throw new UnpackError("is damaged (other bytes follow its end)");
      this.advance(rest.length);
    }
  }

  skip(bytes: number): Promise<void> {
    return this.pour(bytes, () => {});
  }
}
