import type { Algorithm, Digests } from "./algorithms.ts";
import { createHasher, createResumableHasher, type Hasher } from "./hasher.ts";

export interface Digester {
  update(chunk: Uint8Array): void;
  finish(): Digests;
}

/** Each algorithm's inner state, in base64. */
export type DigesterState = Partial<Record<Algorithm, string>>;

export interface ResumableDigester extends Digester {
  save(): DigesterState;
}

export async function createDigester(algorithms: readonly Algorithm[]): Promise<Digester> {
  return digesterOf(await hashersFor(algorithms, createHasher));
}

export async function createResumableDigester(
  algorithms: readonly Algorithm[],
  saved?: DigesterState,
): Promise<ResumableDigester> {
  const hashers = await hashersFor(algorithms, createResumableHasher);
  for (const [algorithm, hasher] of saved ? hashers : []) {
    const state = saved?.[algorithm];
    if (state === undefined) throw new Error(`The saved pass was not taking ${algorithm}.`);
    hasher.load(Buffer.from(state, "base64"));
  }
  return {
    ...digesterOf(hashers),
    save: () =>
      Object.fromEntries(
        hashers.map(([algorithm, hasher]) => [algorithm, Buffer.from(hasher.save()).toString("base64")]),
      ),
  };
}

function hashersFor<H>(algorithms: readonly Algorithm[], create: (algorithm: Algorithm) => Promise<H>) {
  return Promise.all([...new Set(algorithms)].map(async (algorithm) => [algorithm, await create(algorithm)] as const));
}

function digesterOf(hashers: readonly (readonly [Algorithm, Hasher])[]): Digester {
  let digests: Digests | undefined;
  return {
    update(chunk) {
      // By now the hashers may be at work on another file.
      if (digests) throw new Error("The digester has finished.");
      for (const [, hasher] of hashers) hasher.update(chunk);
    },
    finish() {
      if (digests) return digests;
      digests = Object.fromEntries(hashers.map(([algorithm, hasher]) => [algorithm, hasher.digest().toString("hex")]));
      for (const [, hasher] of hashers) hasher.release?.();
      return digests;
    },
  };
}
