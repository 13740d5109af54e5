import { createHash } from "node:crypto";

/** A stream of chance that its name fixes (sfc32). */
export class Chance {
  readonly #state: Uint32Array;

  constructor(name: string) {
    this.#state = new Uint32Array(new Uint8Array(createHash("md5").update(name).digest()).buffer);
  }

  next() {
    const s = this.#state;
    const result = (s[0] + s[1] + s[3]++) >>> 0;
    s[0] = s[1] ^ (s[1] >>> 9);
    s[1] = s[2] + (s[2] << 3);
    s[2] = ((s[2] << 21) | (s[2] >>> 11)) + result;
    return result / 2 ** 32;
  }

  happens(probability: number) {
    return probability > 0 && this.next() < probability;
  }

  /** Both ends included. */
  between(low: number, high: number) {
    return low + Math.floor(this.next() * (high - low + 1));
  }

  /** Up to `high`, and as likely under 10 as between 10 and 100, and so on: races need short gaps, waits long ones. */
  upTo(high: number) {
    return Math.floor(high ** this.next());
  }

  pick<Option>(options: readonly Option[]) {
    return options[this.between(0, options.length - 1)];
  }

  shuffled<Entry>(entries: readonly Entry[]) {
    const ranked = entries.map((entry) => ({ entry, rank: this.next() }));
    return ranked.sort((a, b) => a.rank - b.rank).map(({ entry }) => entry);
  }
}
