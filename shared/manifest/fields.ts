import { Algorithm, type Digests } from "../digest/algorithms.ts";
import { readDigest } from "../digest/spelling.ts";
import { type Document, type DocumentPath, isMapping, MalformedError } from "./document.ts";
import type { Entry } from "./format.ts";
import { quoted } from "./text.ts";

const MAX_TEXT_CHARACTERS = 4096;

/** One field is wrong; the manifest's other entries can still be read. */
class FieldError extends Error {
  readonly path: DocumentPath;

  constructor(cause: string, path: DocumentPath) {
    super(cause);
    this.path = path;
  }
}

function fold(name: string): string {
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

  pathOf(name: string): DocumentPath {
    return [...this.#path, this.#keys.get(fold(name))?.[0] ?? name];
  }

  refuse(name: string, cause: string): never {
    throw new FieldError(cause, this.pathOf(name));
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

  section(name: string): Fields | undefined {
    const value = this.take(name);
    return value === undefined ? undefined : new Fields(value, this.pathOf(name), `"${name}"`);
  }

  /** Adds `text`, which is the field `name`: a digest with or without `algorithm:` before it. */
  addDigest(digests: Digests, name: string, text: string, defaultLabel?: string): void {
    const colon = text.indexOf(":");
    const reading = readDigest(text.slice(colon + 1).trim(), colon < 0 ? defaultLabel : text.slice(0, colon).trim());
    if ("problem" in reading) this.refuse(name, reading.problem);
    const { algorithm, hex } = reading;
    if ((digests[algorithm] ?? hex) !== hex) this.refuse(name, `one file has two different ${algorithm} digests`);
    digests[algorithm] = hex;
  }

  /** Adds the fields that are named after an algorithm, such as `sha256`. */
  addNamedDigests(digests: Digests): void {
    for (const algorithm of Algorithm.options) {
      const text = this.text(algorithm);
      if (text) this.addDigest(digests, algorithm, text, algorithm);
    }
  }

  /** The fields that nothing has asked for. */
  rest(): [string, unknown][] {
    return Object.entries(this.#mapping).filter(([key]) => !this.#taken.has(key));
  }
}

/** Reads a document that has its files in one top-level list. A wrong item is a problem, and reading goes on. */
export function readItems(
  document: Document,
  listName: string,
  readItem: (fields: Fields, line: number) => Entry[],
): { rest: [string, unknown][]; entries: Iterable<Entry> } {
  function* entries(items: readonly unknown[], listPath: DocumentPath): Iterable<Entry> {
    for (const [index, item] of items.entries()) {
      const path = [...listPath, index];
      try {
        yield* readItem(new Fields(item, path, `each item of "${listName}"`), document.placeOf(path).line);
      } catch (error) {
        if (!(error instanceof FieldError)) throw error;
        yield { kind: "problem", line: document.placeOf(error.path).line, cause: error.message };
      }
    }
  }

  try {
    const top: Fields = new Fields(document.value, [], "the manifest");
    const items = top.take(listName);
    if (!Array.isArray(items)) top.refuse(listName, `it must have a list called "${listName}"`);
    return { rest: top.rest(), entries: entries(items, top.pathOf(listName)) };
  } catch (error) {
    throw error instanceof FieldError ? new MalformedError(error.message, document.placeOf(error.path)) : error;
  }
}
