/** A fixed set of texts, in which a range of bytes is looked up without becoming a string. */
export class ByteSet {
  readonly #slots: (Uint8Array | undefined)[];
  readonly longest: number = -1;

  constructor(texts: readonly string[]) {
    this.#slots = Array.from({ length: 2 ** Math.ceil(Math.log2(texts.length * 4 + 1)) }, () => undefined);
    for (const text of texts) {
      const bytes = Buffer.from(text);
      this.#slots[this.#find(bytes, 0, bytes.length)] = bytes;
      this.longest = Math.max(this.longest, bytes.length);
    }
  }

  has(bytes: Uint8Array, start: number, end: number): boolean {
    return end - start <= this.longest && this.#slots[this.#find(bytes, start, end)] !== undefined;
  }

  /** The slot that holds these bytes, or the free one that would. */
  #find(bytes: Uint8Array, start: number, end: number): number {
    const slots = this.#slots;
    const length = end - start;
    let hash = 0;
    for (let at = start; at < end; at++) hash = Math.imul(hash ^ (bytes[at] ?? 0), 0x9e3779b1);
    for (let slot = hash >>> 8; ; slot++) {
      slot &= slots.length - 1;
      const member = slots[slot];
      if (member === undefined) return slot;
      if (member.length !== length) continue;
      let same = 0;
      while (same < length && member[same] === bytes[start + same]) same++;
      if (same === length) return slot;
    }
  }
}
