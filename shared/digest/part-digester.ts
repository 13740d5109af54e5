import type { Algorithm } from "./algorithms.ts";
import { createHasher, createResumableHasher, type Hasher } from "./hasher.ts";

/** Takes the digest of the digests of a file's parts, at one part size. */
export interface PartDigester {
  update(chunk: Uint8Array): void;
  /** In hex. Call it once. */
  finish(): string;
}

export interface PartDigesterState {
  /** The two hashers' inner states, in base64. */
  readonly part: string;
  readonly whole: string;
  readonly partBytes: number;
}

export interface ResumablePartDigester extends PartDigester {
  save(): PartDigesterState;
}

export async function createPartDigester(algorithm: Algorithm, partSize: number): Promise<PartDigester> {
  return assemble(await createHasher(algorithm), await createHasher(algorithm), partSize, { partBytes: 0 });
}

export async function createResumablePartDigester(
  algorithm: Algorithm,
  partSize: number,
  saved?: PartDigesterState,
): Promise<ResumablePartDigester> {
  const [part, whole] = [await createResumableHasher(algorithm), await createResumableHasher(algorithm)];
  if (saved) {
    part.load(Buffer.from(saved.part, "base64"));
    whole.load(Buffer.from(saved.whole, "base64"));
  }
  const progress = { partBytes: saved?.partBytes ?? 0 };
  const base64 = (state: Uint8Array) => Buffer.from(state).toString("base64");
  return {
    ...assemble(part, whole, partSize, progress),
    save: () => ({ part: base64(part.save()), whole: base64(whole.save()), ...progress }),
  };
}

function assemble(part: Hasher, whole: Hasher, partSize: number, progress: { partBytes: number }): PartDigester {
  if (!(partSize >= 1)) throw new RangeError(`A part cannot have ${partSize} bytes.`);
  return {
    update(chunk) {
      for (let at = 0; at < chunk.length; ) {
        // A full part is closed only when more follows, so that the last part is never an empty one.
        if (progress.partBytes >= partSize) {
          whole.update(part.digest());
          progress.partBytes = 0;
        }
        const piece = chunk.subarray(at, at + Math.ceil(partSize) - progress.partBytes);
        part.update(piece);
        progress.partBytes += piece.length;
        at += piece.length;
      }
    },
    finish() {
      whole.update(part.digest());
      const digest = whole.digest().toString("hex");
      part.release?.();
      whole.release?.();
      return digest;
    },
  };
}
