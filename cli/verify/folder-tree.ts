import { closeSync, constants, type Dirent, openSync, readdirSync, readSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";
import {
  type FileTree,
  type FolderFilter,
  type TreeEntry,
  type TreeFile,
  UnreadableError,
} from "../../shared/verify/file-tree.ts";

const CHUNK_BYTES = 256 * 1024;
const SPECIAL_FILE = "it is a pipe, socket or device, not an ordinary file";

/** Errors that belong to one file. Others, such as running out of descriptors, say nothing about the data. */
const CAUSES: Readonly<Record<string, string>> = {
  EACCES: "permission is denied",
  EPERM: "permission is denied",
  EBUSY: "another program has locked it",
  EIO: "the disk reported an error",
  EISDIR: "it is a folder",
  ELOOP: "it is a symbolic link that loops",
  ENAMETOOLONG: "its path is too long",
  ENOENT: "it is a broken symbolic link, has gone, or has a name that is not UTF-8",
  ENOTDIR: "it is a broken symbolic link, or has gone",
};

/** Calls are synchronous: for a small file, a trip through the thread pool costs more than the read. */
export function folderTree(folder: string): FileTree {
  const root = realpathSync(folder);
  return {
    root: `${root.replaceAll(sep, "/")}/`,
    async *list(isWanted = () => true) {
      yield* walk({ root, isWanted }, root, "", false);
    },
    file: async (path) => localFile(join(root, path)),
  };
}

export function localFile(location: string): TreeFile {
  const { size } = orUnreadable(() => statSync(location));
  return {
    size,
    async *read({ start, end } = { start: 0, end: Number.POSITIVE_INFINITY }) {
      // Opening would otherwise wait for ever if a pipe has taken the file's place.
      const descriptor = orUnreadable(() => openSync(location, constants.O_RDONLY | constants.O_NONBLOCK));
      try {
        for (let offset = start; offset < end; ) {
          // The size only saves memory. Reading goes on to the real end, in case the file has grown.
          const likely = offset > size ? CHUNK_BYTES : size - offset + 1;
          const chunk = Buffer.allocUnsafe(Math.min(likely, end - offset, CHUNK_BYTES));
          const length = orUnreadable(() => readSync(descriptor, chunk, 0, chunk.length, start === 0 ? null : offset));
          if (length === 0) return;
          offset += length;
          yield chunk.subarray(0, length);
        }
      } finally {
        closeSync(descriptor);
      }
    },
  };
}

/** The path from `folder` to `location`, with forward slashes; undefined if it lies outside. */
export function pathWithin(folder: string, location: string): string | undefined {
  const path = relative(folder, location);
  const segments = path.split(sep);
  return segments[0] === ".." || isAbsolute(path) ? undefined : segments.join("/");
}

interface Scope {
  readonly root: string;
  readonly isWanted: FolderFilter;
}

function* walk(scope: Scope, folder: string, prefix: string, isLinked: boolean): Iterable<TreeEntry> {
  if (prefix !== "" && !scope.isWanted(prefix)) return;
  for (const entry of orUnreadable(() => readdirSync(folder, { withFileTypes: true }))) {
    const path = prefix + entry.name;
    try {
      if (entry.isFile()) yield { path };
      else yield* visit(scope, folder, entry, path, isLinked);
    } catch (error) {
      if (!(error instanceof UnreadableError)) throw error;
      yield { path, obstacle: error.message };
    }
  }
}

function* visit(scope: Scope, folder: string, entry: Dirent, path: string, isLinked: boolean): Iterable<TreeEntry> {
  const location = join(folder, entry.name);
  if (entry.isDirectory()) return yield* walk(scope, location, `${path}/`, isLinked);
  if (!entry.isSymbolicLink()) throw new UnreadableError(SPECIAL_FILE);

  const target = orUnreadable(() => realpathSync(location));
  if (pathWithin(scope.root, target) === undefined)
    throw new UnreadableError("it is a symbolic link out of the delivery");
  const stats = orUnreadable(() => statSync(target));
  if (stats.isFile()) return yield { path };
  if (!stats.isDirectory()) throw new UnreadableError(SPECIAL_FILE);
  if (pathWithin(target, folder) !== undefined) throw new UnreadableError("it is a symbolic link that loops");
  // Links within links could multiply the listing without bound.
  if (isLinked) throw new UnreadableError("it is a link to a folder, inside another such link");
  yield* walk(scope, target, `${path}/`, true);
}

function orUnreadable<T>(call: () => T): T {
  try {
    return call();
  } catch (error) {
    const cause = error instanceof Error && "code" in error ? CAUSES[String(error.code)] : undefined;
    throw cause === undefined ? error : new UnreadableError(cause, { cause: error });
  }
}
