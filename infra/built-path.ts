import { existsSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

/** Something that `npm run build` put in dist/, whether this code runs from its source or from a bundle. */
export function builtPath(relative: string): string {
  let root = path.dirname(fileURLToPath(import.meta.url));
  while (!existsSync(path.join(root, "package.json")) && root !== path.dirname(root)) root = path.dirname(root);
  const built = path.join(root, "dist", relative);
  if (!existsSync(built)) throw new Error(`${built} is missing. Run \`npm run build\`.`);
  return built;
}
