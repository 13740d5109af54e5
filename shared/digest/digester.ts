import { createHash } from "node:crypto";
import type { Algorithm, Digests } from "./algorithms.ts";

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
  const hashes = [...new Set(algorithms)].map((algorithm) => ({ algorithm, hash: createHash(algorithm) }));
  return {
    update(chunk) {
      for (const { hash } of hashes) hash.update(chunk);
    },
    finish: () => Object.fromEntries(hashes.map(({ algorithm, hash }) => [algorithm, hash.digest("hex")])),
  };
}

/** Slower than `createDigester`, whose node:crypto cannot give up its state. */
export async function createResumableDigester(
  algorithms: readonly Algorithm[],
  saved?: DigesterState,
): Promise<ResumableDigester> {
  const { createMD5, createSHA1, createSHA256, createSHA512 } = await import("hash-wasm");
  const create = { md5: createMD5, sha1: createSHA1, sha256: createSHA256, sha512: createSHA512 };
  const hashes = await Promise.all(
    [...new Set(algorithms)].map(async (algorithm) => {
      const hash = await create[algorithm]();
      if (saved) {
        const state = saved[algorithm];
        if (state === undefined) throw new Error(`The saved pass was not taking ${algorithm}.`);
        hash.load(Buffer.from(state, "base64"));
      }
      return { algorithm, hash };
    }),
  );
  return {
    update(chunk) {
      for (const { hash } of hashes) hash.update(chunk);
    },
    save: () =>
      Object.fromEntries(hashes.map(({ algorithm, hash }) => [algorithm, Buffer.from(hash.save()).toString("base64")])),
    finish: () => Object.fromEntries(hashes.map(({ algorithm, hash }) => [algorithm, hash.digest("hex")])),
  };
}
