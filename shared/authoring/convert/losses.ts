import type { z } from "zod";
import { type Contract, defaultContract } from "../../contract/contract.ts";
import { fingerprint } from "../../digest/fingerprint.ts";
import { isMapping } from "../../manifest/document.ts";

/** Something that a conversion could not carry over. */
export interface Loss {
  /** Where it stands in the file that was read. */
  readonly path: string;
  readonly cause: string;
}

export interface Conversion {
  readonly text: string;
  readonly lost: readonly Loss[];
}

/** The file cannot be converted at all. The message is a clause. */
export class ConversionError extends Error {
  override readonly name = "ConversionError";
}

/** A mapping being converted. A key that nobody takes is a loss, so none is dropped in silence. */
export class Remains {
  readonly #left: Map<string, unknown>;
  readonly #path: string;
  readonly #children: Remains[] = [];
  readonly #lost: Loss[] = [];

  constructor(mapping: object, path = "") {
    this.#left = new Map(Object.entries(mapping));
    this.#path = path;
  }

  /** A value of another shape is left. */
  take<Value>(key: string, shape: z.ZodType<Value>): Value | undefined {
    const { success, data } = shape.safeParse(this.#left.get(key));
    if (success) this.drop(key);
    return data;
  }

  /** For keys that are carried some other way, or that say nothing. */
  drop(...keys: string[]): void {
    for (const key of keys) this.#left.delete(key);
  }

  /** Empty where the key holds no mapping. */
  inside(key: string): Remains {
    const value = this.#left.get(key);
    if (isMapping(value)) this.drop(key);
    return this.child(key, isMapping(value) ? value : {});
  }

  each(key: string): Remains[] {
    const items = this.#left.get(key);
    if (!Array.isArray(items) || !items.every(isMapping)) return [];
    this.drop(key);
    return items.map((item, index) => this.child(`${key}[${index}]`, item));
  }

  child(key: string, mapping: object): Remains {
    const child = new Remains(mapping, this.#pathOf(key));
    this.#children.push(child);
    return child;
  }

  lose(key: string, cause: string): void {
    this.drop(key);
    this.#lost.push({ path: this.#pathOf(key), cause });
  }

  /** One loss, in place of one for each key. */
  loseAll(cause: string): void {
    this.#left.clear();
    this.#children.length = 0;
    this.#lost.push({ path: this.#path, cause });
  }

  losses(untaken: string): Loss[] {
    const left = [...this.#left].filter(([, value]) => !saysNothing(value));
    return [
      ...this.#lost,
      ...left.map(([key]) => ({ path: this.#pathOf(key), cause: untaken })),
      ...this.#children.flatMap((child) => child.losses(untaken)),
    ];
  }

  #pathOf(key: string): string {
    return this.#path === "" ? key : `${this.#path}.${key}`;
  }
}

function saysNothing(value: unknown): boolean {
  return value === undefined || value === null || (Array.isArray(value) && value.length === 0);
}

/** The keys in which a contract differs from having none. */
export function statedIn(contract: Contract): Remains {
  const defaults = new Map(Object.entries(defaultContract(contract.source, `${contract.source}/`)));
  const stated = Object.entries(contract).filter(
    ([key, value]) => fingerprint([value]) !== fingerprint([defaults.get(key)]),
  );
  return new Remains(Object.fromEntries(stated));
}
