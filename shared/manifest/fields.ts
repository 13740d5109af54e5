import { Algorithm, algorithmsOf } from "../digest/algorithms.ts";
import { type Document, type DocumentPath, isMapping, MalformedError } from "./document.ts";
import type { Entry } from "./format.ts";
import { readStatedDigest, type StatedDigest } from "./lists/stated-digest.ts";
import { quoted } from "./text.ts";

const MAX_TEXT_CHARACTERS = 4096;

interface List {
  readonly name: string;
  readonly path: DocumentPath;
  readonly items: readonly unknown[];
}

/** One field is wrong; the manifest's other entries can still be read. */
class FieldError extends Error {
  readonly path: DocumentPath;

  constructor(cause: string, path: DocumentPath) {
    super(cause);
    this.path = path;
  }
}

/** What is left of a field's name once letter case and separators are set aside. */
export function fold(name: string): string {
  return name.toLowerCase().replace(/[-_ ]/g, "");
}

/**
 * The fields of a JSON or YAML mapping. `recordCount` and `Record_Count` are taken for `record_count`: as mere
 * metadata, their claim would go unchecked. A null is a field left out.
 */
export class Fields {
  readonly #mapping: Record<string, unknown>;
  readonly #path: DocumentPath;
  readonly #keys = new Map<string, string[]>();
  readonly #taken = new Set<string>();

  constructor(value: unknown, path: DocumentPath, what: string) {
    if (!isMapping(value)) throw new FieldError(`${what} must be an object with named fields`, path);
    this.#mapping = value;
    this.#path = path;
    for (const key of Object.keys(value)) {
      const folded = fold(key);
      this.#keys.set(folded, [...(this.#keys.get(folded) ?? []).slice(0, 1), key]);
    }
  }

  #pathOf(name: string): DocumentPath {
    return [...this.#path, this.#keys.get(fold(name))?.[0] ?? name];
  }

  has(name: string): boolean {
    return this.#keys.has(fold(name));
  }

  refuse(name: string, cause: string, within: DocumentPath = []): never {
    throw new FieldError(cause, [...this.#pathOf(name), ...within]);
  }

  take(name: string): unknown {
    const [key, twin] = this.#keys.get(fold(name)) ?? [];
    if (key === undefined) return undefined;
    if (twin !== undefined) this.refuse(name, `${quoted(key)} and ${quoted(twin)} are the same field`);
    this.#taken.add(key);
    return this.#mapping[key] ?? undefined;
  }

  text(name: string): string | undefined {
    const value = this.take(name);
    if (value === undefined || (typeof value === "string" && value.length <= MAX_TEXT_CHARACTERS)) return value;
    return this.refuse(name, typeof value === "string" ? `"${name}" is too long` : `"${name}" must be text, in quotes`);
  }

  flag(name: string): boolean | undefined {
    const value = this.take(name);
    if (value === undefined || typeof value === "boolean") return value;
    return this.refuse(name, `"${name}" must be true or false`);
  }

  count(name: string): number | undefined {
    const value = this.take(name);
    if (value === undefined) return undefined;
    const count = typeof value === "string" && /^\s*\d+\s*$/.test(value) ? Number(value) : value;
    if (typeof count === "number" && Number.isSafeInteger(count) && count >= 0) return Math.abs(count);
    return this.refuse(name, `"${name}" must be a whole number, 0 or more, with no separators or unit`);
  }

  list(name: string): List {
    const items = this.take(name);
    if (!Array.isArray(items)) this.refuse(name, `it must have a list called "${name}"`);
    return { name, path: this.#pathOf(name), items };
  }

  section(name: string): Fields | undefined {
    const value = this.take(name);
    return value === undefined ? undefined : new Fields(value, this.#pathOf(name), `"${name}"`);
  }

  /** Adds `text`, which is the field `name`: a digest with or without `algorithm:` before it. */
  addDigest(claimed: StatedDigest, name: string, text: string, label?: string, partSize?: number): void {
    const stated = readStatedDigest(text.trim().replace(/: +/, ":"), { label, partSize, path: undefined });
    if ("problem" in stated) this.refuse(name, stated.problem);
    const differs = (algorithm: Algorithm) =>
      (claimed.digests[algorithm] ?? stated.digests[algorithm]) !== stated.digests[algorithm];
    const twice = algorithmsOf(stated.digests).find(differs);
    if (twice) this.refuse(name, `one file has two different ${twice} digests`);
    if (stated.composite && claimed.composite) this.refuse(name, "one file has two composite checksums");
    Object.assign(claimed, stated, { digests: { ...claimed.digests, ...stated.digests } });
  }

  /** Adds the fields that are named after an algorithm, such as `sha256`. */
  addNamedDigests(claimed: StatedDigest, partSize?: number): void {
    for (const algorithm of Algorithm.options) {
      const text = this.text(algorithm);
      if (text) this.addDigest(claimed, algorithm, text, algorithm, partSize);
    }
  }

  /** The fields that nothing has asked for. */
  rest(): [string, unknown][] {
    return Object.entries(this.#mapping).filter(([key]) => !this.#taken.has(key));
  }
}

/** Reads a document's own fields. One that is wrong makes the whole of it malformed. */
export function readTop<T>(document: Document, read: (top: Fields) => T): T {
  try {
    return read(new Fields(document.value, [], "the manifest"));
  } catch (error) {
    throw error instanceof FieldError ? new MalformedError(error.message, document.placeOf(error.path)) : error;
  }
}

/** A wrong item is a problem, and reading goes on. */
export function* readItems(
  document: Document,
  { name, path: listPath, items }: List,
  readItem: (fields: Fields, line: number) => Iterable<Entry>,
): Iterable<Entry> {
  for (const [index, item] of items.entries()) {
    const path = [...listPath, index];
    try {
      yield* readItem(new Fields(item, path, `each item of "${name}"`), document.placeOf(path).line);
    } catch (error) {
      if (!(error instanceof FieldError)) throw error;
      yield { kind: "problem", line: document.placeOf(error.path).line, cause: error.message };
    }
  }
}
