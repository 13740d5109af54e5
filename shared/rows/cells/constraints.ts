import { compilePattern } from "../pattern.ts";
import type { Field, FieldType } from "../table-spec.ts";
import type { Automaton } from "./automaton.ts";
import { ByteSet } from "./byte-set.ts";
import { type CellType, cellTypeOf, jsonOf, SCALES } from "./cell-type.ts";
import { compareValues, readText, textOf, type Value } from "./value.ts";

/** What a cell broke: one of `RowFailure`'s checks, and a clause with no cell value in it. */
export interface Breach {
  readonly check: string;
  readonly cause: string;
}

interface Bound extends Breach {
  readonly value: Value;
  /** 1 for a lower bound, -1 for an upper. */
  readonly side: number;
  readonly isExclusive: boolean;
}

const BOUNDS = [
  { key: "minimum", side: 1, isExclusive: false, words: "is not at least" },
  { key: "exclusiveMinimum", side: 1, isExclusive: true, words: "is not above" },
  { key: "maximum", side: -1, isExclusive: false, words: "is not at most" },
  { key: "exclusiveMaximum", side: -1, isExclusive: true, words: "is not below" },
] as const;
const MAX_LISTED = 10;

/** A field's constraints on one cell, compiled. Making one throws a readable error for any that cannot be used. */
export class Constraints {
  readonly automaton: Automaton | undefined;
  readonly #type: FieldType;
  readonly #bounds: Bound[];
  /** Strictly between these, a value is within every bound. */
  readonly #clear = { above: Number.NEGATIVE_INFINITY, below: Number.POSITIVE_INFINITY };
  readonly #texts: ByteSet | undefined;
  readonly #values: Set<number | string> | undefined;
  readonly #length: { least: number; most: number } | undefined;
  readonly #breaches: Record<"pattern" | "enum" | "length", Breach>;

  constructor(field: Field, cellType: CellType) {
    const { pattern, enum: members, minLength, maxLength } = field.constraints ?? {};
    this.#type = field.type;
    this.automaton = pattern === undefined ? undefined : compilePattern(pattern).automaton();
    this.#bounds = boundsOf(field, cellType);
    for (const { side, value } of this.#bounds) {
      if (side > 0) this.#clear.above = Math.max(this.#clear.above, value.number);
      else this.#clear.below = Math.min(this.#clear.below, value.number);
    }
    if (members && SCALES[field.type]) {
      const values = members.map((member) => statedValue(field, cellType, "enum", member));
      this.#values = new Set(values.map(({ exact, number }) => exact ?? number));
    } else if (members) this.#texts = new ByteSet(members.map(String).flatMap(withEitherAccents));
    if ((minLength ?? maxLength) !== undefined) this.#length = { least: minLength ?? 0, most: maxLength ?? 2 ** 30 };
    if (this.#length && this.#length.least > this.#length.most) throw new Error("minLength is above maxLength.");

    const lengths = [
      minLength === undefined ? [] : `at least ${minLength}`,
      maxLength === undefined ? [] : `at most ${maxLength}`,
    ];
    const listed =
      members && members.length <= MAX_LISTED ? members.join(", ") : `the ${members?.length} listed values`;
    this.#breaches = {
      pattern: { check: "pattern", cause: `does not match ${pattern}` },
      enum: { check: "enum", cause: `is not one of ${listed}` },
      length: { check: "length", cause: `does not have a length of ${lengths.flat().join(" and ")}` },
    };
  }

  /** The first that a cell of the right type breaks. */
  breach(bytes: Uint8Array, start: number, end: number, value: Value): Breach | undefined {
    const automaton = this.automaton;
    if (automaton !== undefined && !automaton.matches(bytes, start, end) && !automaton.exhausted) {
      return this.#breaches.pattern;
    }
    if (this.#texts?.has(bytes, start, end) === false) return this.#breaches.enum;
    if (this.#values?.has(value.exact ?? value.number) === false) return this.#breaches.enum;
    if (this.#bounds.length > 0 && !(value.number > this.#clear.above && value.number < this.#clear.below)) {
      const broken = this.#brokenBound(value);
      if (broken) return broken;
    }
    if (this.#length === undefined) return undefined;
    const length = lengthOf(this.#type, bytes, start, end);
    return length < this.#length.least || length > this.#length.most ? this.#breaches.length : undefined;
  }

  #brokenBound(value: Value): Bound | undefined {
    return this.#bounds.find((bound) => !isWithin(value, bound));
  }
}

/** Some systems, macOS among them, store an accent apart from its letter. */
function withEitherAccents(text: string): string[] {
  return [...new Set([text, text.normalize("NFC"), text.normalize("NFD")])];
}

/** NaN is within no bound. */
function isWithin(value: Value, bound: Bound): boolean {
  const order = compareValues(value, bound.value) * bound.side;
  return bound.isExclusive ? order > 0 : order >= 0;
}

function boundsOf(field: Field, cellType: CellType): Bound[] {
  const bounds = BOUNDS.flatMap(({ key, side, isExclusive, words }) => {
    const stated = field.constraints?.[key];
    if (stated === undefined) return [];
    if (!SCALES[field.type]) throw new Error(`${key} needs a number, date or time, and the type is ${field.type}.`);
    const value = statedValue(field, cellType, key, stated);
    return [{ check: "range", cause: `${words} ${stated}`, value, side, isExclusive }];
  });
  if (bounds.some((one) => bounds.some((other) => one.side !== other.side && !isWithin(one.value, other)))) {
    throw new Error("No value lies between the minimum and the maximum.");
  }
  return bounds;
}

/** A contract may spell a value as the file does, or in the type's default way. */
function statedValue(
  { name, type }: Field,
  { read, wanted }: CellType,
  key: string,
  stated: string | number | boolean,
) {
  const plain = cellTypeOf({ name, type: type === "integer" ? "number" : type }).read;
  for (const reader of typeof stated === "string" ? [read, plain] : [plain, read]) {
    const value = reader && readText(reader, String(stated));
    if (value) return value;
  }
  throw new Error(`${key} has ${JSON.stringify(stated)}, which is not ${wanted}.`);
}

/** In items for a collection, and otherwise in characters. */
function lengthOf(type: FieldType, bytes: Uint8Array, start: number, end: number): number {
  if (type === "array" || type === "object") return Object.keys(jsonOf(textOf(bytes, start, end)) ?? {}).length;
  if (type === "list") return textOf(bytes, start, end).split(",").length;
  let characters = 0;
  for (let at = start; at < end; at++) if (((bytes[at] ?? 0) & 0xc0) !== 0x80) characters++;
  return characters;
}
