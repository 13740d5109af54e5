export interface Amount {
  readonly files: number;
  readonly bytes: number;
}

/** Is told how far a run through some files has come. */
export interface Progress {
  begin(total: Amount): void;
  advance(more: Amount): void;
}

export const NO_PROGRESS: Progress = { begin() {}, advance() {} };

export function totalOf(files: readonly { readonly size: number }[]): Amount {
  return { files: files.length, bytes: files.reduce((sum, { size }) => sum + size, 0) };
}

/** One file's chunks, each counted once it has been taken. */
export async function* tracked(chunks: AsyncIterable<Uint8Array>, progress: Progress): AsyncIterable<Uint8Array> {
  for await (const chunk of chunks) {
    yield chunk;
    progress.advance({ files: 0, bytes: chunk.length });
  }
  progress.advance({ files: 1, bytes: 0 });
}
