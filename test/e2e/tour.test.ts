import { execFile } from "node:child_process";
import { mkdirSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { scratchFolder } from "../local/scratch-folder.ts";

const TSX = pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href;
const TOUR = fileURLToPath(new URL("../../examples/tour.ts", import.meta.url));

it("npm start tells the story of its three samples and ends, the second time too", async () => {
  const cwd = scratchFolder();
  mkdirSync(path.join(cwd, "contracts"));

  for (const run of [1, 2]) {
    const { stdout, stderr } = await promisify(execFile)(process.execPath, ["--import", TSX, TOUR], { cwd });
    expect(stdout).toMatch(/released.+sample-shop.+refetched.+sample-lab.+released.+quarantined.+sample-bank/s);
    expect(stderr).toBe("");
    expect(readdirSync(path.join(cwd, ".smartrun/verified/sample-lab"))).toHaveLength(run);
  }
});
