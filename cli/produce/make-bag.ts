import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, realpathSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BAG_DECLARATION } from "../../shared/manifest/formats/bag/declaration.ts";
import type { Inventory } from "../../shared/verify/inventory.ts";
import { type Io, UsageError } from "../io.ts";
import { bagTagFiles } from "./manifest-text.ts";
import { measureFiles } from "./measure-folder.ts";
import { requireReadable, unlistable } from "./read-back.ts";
import type { Written } from "./write-list.ts";

const PAYLOAD = "data";
/** bagit.py trims each line, takes these for line ends, and decodes these escapes in every version. */
const MISREAD = /\s$|[\v\f\u0085\u2028\u2029]|%0[AD]/;

/** Turns a folder into a bag: all that it holds moves into data/, and all of that is listed, as BagIt demands. */
export async function makeBag(folder: string, inventory: Inventory, io: Io): Promise<Written> {
  const root = realpathSync(folder);
  for (const path of inventory.paths) {
    if (MISREAD.test(path)) throw unlistable(path);
    const location = join(root, path);
    if (inventory.obstacleAt(path) === undefined && realpathSync(location) !== location) {
      throw new UsageError(`${path} is behind a symbolic link, which moving could break. Put a copy in its place.`);
    }
  }
  const measured = await measureFiles(inventory, inventory.paths, io);
  const files = measured.map((file) => ({ ...file, path: `${PAYLOAD}/${file.path}` }));
  const tagFiles = bagTagFiles(files, new Date().toISOString().slice(0, 10));
  await requireReadable(BAG_DECLARATION, tagFiles, files);

  rearrange(root, tagFiles);
  return { manifest: BAG_DECLARATION, files, leftOut: [] };
}

/** Only renames touch the user's files, and a failure takes back every step. */
function rearrange(root: string, tagFiles: Readonly<Record<string, string>>): void {
  const undo: (() => void)[] = [];
  const move = (from: string, to: string) => {
    renameSync(from, to);
    undo.unshift(() => renameSync(to, from));
  };
  try {
    const names = readdirSync(root);
    // The folder may hold a data/ of its own.
    const gathering = join(root, `${PAYLOAD}-${randomBytes(4).toString("hex")}`);
    mkdirSync(gathering);
    undo.unshift(() => rmdirSync(gathering));
    for (const name of names) move(join(root, name), join(gathering, name));
    move(gathering, join(root, PAYLOAD));
    for (const [name, text] of Object.entries(tagFiles)) {
      undo.unshift(() => rmSync(join(root, name), { force: true }));
      writeFileSync(join(root, name), text);
    }
  } catch (cause) {
    for (const step of undo) step();
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new UsageError(`The bag could not be made (${reason}). The folder is as it was.`, { cause });
  }
}
