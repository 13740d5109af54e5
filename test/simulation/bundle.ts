import { readFile } from "node:fs/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

const inProject = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** Bundles the simulation with the real steps, and with one bug if given. The source is left as it is. */
export async function bundleSimulation(name: string, bug?: { file: string; from: string; to: string }) {
  const plant = async ({ path }) => {
    if (!bug || path !== inProject(bug.file)) return undefined;
    const parts = (await readFile(path, "utf8")).split(bug.from);
    if (parts.length !== 2) throw new Error(`${bug.file} must have this text exactly once: ${bug.from}`);
    return { contents: parts.join(bug.to), loader: "ts" };
  };
  const outfile = inProject(`node_modules/.cache/simulation/${name}.mjs`);
  await build({
    entryPoints: [inProject("test/simulation/worker.ts")],
    outfile,
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    logLevel: "error",
    plugins: [{ name: "plant", setup: (bundler) => bundler.onLoad({ filter: /\.ts$/ }, plant) }],
  });
  return pathToFileURL(outfile);
}
