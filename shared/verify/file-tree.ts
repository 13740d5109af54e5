export interface TreeEntry {
  /** Relative to the tree's root, which stands for the source's prefix. */
  readonly path: string;
  /** Why this cannot be read, where listing already shows it. Such an entry may be a folder. */
  readonly obstacle?: string;
}

export interface TreeFile {
  readonly size: number;
  /** Gives every byte or throws. Chunks are the caller's to keep. */
  read(): AsyncIterable<Uint8Array>;
}

/** The file itself is at fault, so this is a finding. Any other error ends the run with no verdict. */
export class UnreadableError extends Error {
  override readonly name = "UnreadableError";
}

export interface FileTree {
  /** Every file, once, in any order. */
  list(): AsyncIterable<TreeEntry>;
  /** Only for a path that `list` gave with no obstacle. */
  file(path: string): Promise<TreeFile>;
}
