import { folderOf } from "../manifest/paths.ts";
import { type FileTree, type TreeFile, UnreadableError } from "./file-tree.ts";

/** The folders that a path lies in, each with its closing slash, from its own up to the root. */
export function* foldersAbove(path: string): Iterable<string> {
  for (let folder = folderOf(path); folder !== ""; folder = folderOf(folder.slice(0, -1))) yield folder;
  yield "";
}

/** One listing of a tree. Only what it shows is ever opened, so names match byte for byte, as keys do. */
export interface Inventory {
  /** In order. */
  readonly paths: readonly string[];
  obstacleAt(path: string): string | undefined;
  /** Undefined if there is no such file. Throws `UnreadableError`. */
  file(path: string): Promise<TreeFile | undefined>;
}

export async function takeInventory(tree: FileTree): Promise<Inventory> {
  const obstacles = new Map<string, string | undefined>();
  for await (const { path, obstacle } of tree.list()) obstacles.set(path, obstacle);

  return {
    paths: [...obstacles.keys()].sort(),
    obstacleAt: (path) => obstacles.get(path),
    async file(path) {
      const obstacle = obstacles.get(path);
      if (obstacle !== undefined) throw new UnreadableError(obstacle);
      if (obstacles.has(path)) return tree.file(path);
      // What may lie in a folder that could not be listed is not known to be absent.
      for (const folder of foldersAbove(path)) {
        const cause = obstacles.get(folder.slice(0, -1));
        if (cause !== undefined) throw new UnreadableError(`its folder ${folder} could not be listed, as ${cause}`);
      }
      return undefined;
    },
  };
}
