import { Buffer } from "node:buffer";
import { Value } from "../../rows/cells/value.ts";
import { isPersonalHeading, isPersonalValue } from "./personal.ts";
import { isNumeric, READINGS, type Reading } from "./readings.ts";

/** These stand for no value among numbers or dates. Among text they may be values: NA is Namibia. */
const PLACEHOLDERS = new Set(["NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "\\N", "-", "."]);
const MAX_DISTINCT = 10;
const MAX_KEPT_CHARACTERS = 40;
/** A column that repeats none of its first values is worth trying as a key. */
const KEY_TRIAL_VALUES = 200;
/** A number would lose its leading zero. */
const CODE = /^0\d/;

interface Extreme {
  readonly number: number;
  readonly text: string;
}

const scratch = new Value();

/** What one column's cells have in common, in memory that does not grow with them. */
export class ColumnProfile {
  readonly name: string;
  values = 0;
  isPersonal: boolean;
  repeats = false;
  readonly placeholders = new Set<string>();
  /** Every reading that all values fit, with the least and the greatest by it. */
  fits: { readonly reading: Reading; least?: Extreme; greatest?: Extreme }[] = READINGS.map((reading) => ({ reading }));
  /** How often each value came; undefined once there are too many. */
  distinct: Map<string, number> | undefined = new Map();
  #firstValues: Set<string> | undefined = new Set();

  constructor(name: string) {
    this.name = name;
    this.isPersonal = isPersonalHeading(name);
  }

  see(bytes: Buffer, start: number, end: number): void {
    let [first, last] = [start, end];
    while (first < last && isPadding(bytes[first])) first++;
    while (first < last && isPadding(bytes[last - 1])) last--;
    if (first >= last) return;
    const text = bytes.toString("utf8", first, last);
    this.#count(text, 1);
    if (PLACEHOLDERS.has(text)) {
      this.placeholders.add(text);
      return;
    }
    this.values++;
    this.isPersonal ||= isPersonalValue(text);
    if (this.#firstValues) this.#tryAsKey(this.#firstValues, text);

    const isCode = CODE.test(text);
    const isPadded = last - first < end - start;
    this.fits = this.fits.filter((fit) => {
      const { spelling, read } = fit.reading;
      if ((isCode && isNumeric(spelling)) || (isPadded && spelling.type === "string")) return false;
      if (!read(bytes, first, last, scratch)) return false;
      const { number } = scratch;
      if (number < (fit.least?.number ?? Number.POSITIVE_INFINITY)) fit.least = extreme(number, text);
      if (number > (fit.greatest?.number ?? Number.NEGATIVE_INFINITY)) fit.greatest = extreme(number, text);
      return true;
    });
  }

  /** Takes in the same column of another file. */
  absorb(other: ColumnProfile): void {
    this.values += other.values;
    this.isPersonal ||= other.isPersonal;
    this.repeats ||= other.repeats;
    for (const placeholder of other.placeholders) this.placeholders.add(placeholder);
    if (!other.distinct) this.distinct = undefined;
    for (const [text, times] of other.distinct ?? []) this.#count(text, times);
    this.fits = this.fits.flatMap(({ reading, least, greatest }) => {
      const theirs = other.fits.find((fit) => fit.reading === reading);
      const extremes = [least, greatest, theirs?.least, theirs?.greatest].filter((each) => each !== undefined);
      extremes.sort((a, b) => a.number - b.number);
      return theirs ? [{ reading, least: extremes[0], greatest: extremes.at(-1) }] : [];
    });
  }

  #count(text: string, times: number): void {
    this.distinct?.set(text, (this.distinct.get(text) ?? 0) + times);
    if (text.length > MAX_KEPT_CHARACTERS || (this.distinct?.size ?? 0) > MAX_DISTINCT) this.distinct = undefined;
  }

  #tryAsKey(seen: Set<string>, text: string): void {
    this.repeats = seen.has(text) || text.length > 2 * MAX_KEPT_CHARACTERS;
    seen.add(text);
    if (this.repeats || seen.size === KEY_TRIAL_VALUES) this.#firstValues = undefined;
  }
}

/** Whether a text reads as `reading` does. */
export function fitsReading(text: string, { read }: Reading): boolean {
  const bytes = Buffer.from(text);
  return read(bytes, 0, bytes.length, scratch);
}

function extreme(number: number, text: string): Extreme {
  return { number, text: text.slice(0, MAX_KEPT_CHARACTERS) };
}

function isPadding(byte: number | undefined): boolean {
  return byte === 0x20 || byte === 0x09;
}
