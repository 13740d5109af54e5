const FREE = 0;

/** A fixed set of texts, in which a range of bytes is looked up without becoming a string. */
export class ByteSet {
  readonly longest: number = -1;
  /** Pairs of a member's start and end in `#members`, whose first byte is unused so that no member starts at 0. */
  readonly #slots: Int32Array;
  readonly #members: Uint8Array;
  /** In most lists, length and outer bytes tell all members apart, and then nothing else need be hashed. */
  readonly #isToldByEnds: boolean = false;

  constructor(texts: readonly string[]) {
    const members = [...new Set(texts)].map((text) => Buffer.from(text));
    this.#members = Buffer.concat([Buffer.of(0), ...members]);
    this.#slots = new Int32Array(2 * 2 ** Math.ceil(Math.log2(members.length * 4 + 16)));
    this.#isToldByEnds = new Set(members.map((bytes) => hashOfEnds(bytes, 0, bytes.length))).size === members.length;
    let start = 1;
    for (const { length } of members) {
      this.#slots.set([start, start + length], this.#find(this.#members, start, start + length));
      this.longest = Math.max(this.longest, length);
      start += length;
    }
  }

  has(bytes: Uint8Array, start: number, end: number): boolean {
    return end - start <= this.longest && this.#slots[this.#find(bytes, start, end)] !== FREE;
  }

  /** The slot that holds these bytes, or the free one that would. */
  #find(bytes: Uint8Array, start: number, end: number): number {
    const slots = this.#slots;
    const members = this.#members;
    const hash = this.#isToldByEnds ? hashOfEnds(bytes, start, end) : hashOfAll(bytes, start, end);
    for (let slot = hash >>> 10; ; slot += 2) {
      slot &= slots.length - 2;
      let member = slots[slot] ?? FREE;
      if (member === FREE) return slot;
      if (slots[slot + 1] !== member + end - start) continue;
      let at = start | 0;
      while (at < end && members[member++] === bytes[at]) at++;
      if (at === end) return slot;
    }
  }
}

const hashOfEnds = (bytes: Uint8Array, start: number, end: number): number =>
  end === start ? 0 : Math.imul(((end - start) << 16) | ((bytes[start] ?? 0) << 8) | (bytes[end - 1] ?? 0), 0x9e3779b1);

function hashOfAll(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ (bytes[at] ?? 0), 0x9e3779b1);
  return hash;
}
