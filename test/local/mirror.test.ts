import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { Mirror } from "../../local/folders/mirror.ts";
import { bucket, folderAndBucket } from "./folder-fixtures.ts";
import { scratchFolder } from "./scratch-folder.ts";

async function setUp() {
  const { data, store } = await folderAndBucket();
  const folder = path.join(data.root, "verified");
  const restart = () => new Mirror({ folder, bucket, store, notes: data.notes("m"), scratchFile: data.scratchFile });
  const put = (key, text = key) => store.put({ bucket, key }, Buffer.from(text));
  const files = () =>
    Object.fromEntries(
      readdirSync(folder, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => path.join(entry.parentPath, entry.name))
        .map((file) => [path.relative(folder, file), readFileSync(file, "utf8")]),
    );
  return { store, folder, restart, put, files };
}

describe("a mirror", () => {
  it("follows a key as it is written, replaced and hidden", async () => {
    const { store, restart, put, files } = await setUp();
    const mirror = restart();
    const update = () => {
      mirror.noteChange("erp/a.csv");
      return mirror.update().then(files);
    };
    await put("erp/a.csv", "one");
    expect(await update()).toEqual({ "erp/a.csv": "one" });
    await put("erp/a.csv", "two");
    expect(await update()).toEqual({ "erp/a.csv": "two" });
    await store.hide({ bucket, key: "erp/a.csv" });
    expect(await update()).toEqual({});
  });

  it("catches up after a restart", async () => {
    const { store, folder, restart, put, files } = await setUp();
    for (const key of ["replaced", "hidden", "deleted here"]) await put(key);
    await restart().update();

    await Promise.all([put("replaced", "anew"), put("added"), store.hide({ bucket, key: "hidden" })]);
    rmSync(path.join(folder, "deleted here"));
    await restart().update();
    expect(files()).toEqual({ replaced: "anew", added: "added", "deleted here": "deleted here" });
  });

  it("shows every key once and inside its folder, however awkward", async () => {
    const { restart, put, files } = await setUp();
    const awkward = ["a/../../up.csv", "a//b", "a/./b", `a/${"é".repeat(200)}.csv`, "a/line\nbreak", "_renamed", "x/y"];
    for (const key of ["x", ...awkward]) await put(key);
    await restart().update();

    const { x, ...renamed } = files();
    expect(x).toBe("x");
    expect(Object.values(renamed).sort()).toEqual(awkward.sort());
    for (const file of Object.keys(renamed)) expect(file).toMatch(/^_renamed\/[0-9a-f]{16}-[\w.-]+$/);
  });

  it("writes through no link, and over no file of the user's", async () => {
    const { folder, restart, put } = await setUp();
    const elsewhere = scratchFolder();
    mkdirSync(folder);
    symlinkSync(elsewhere, path.join(folder, "erp"));
    writeFileSync(path.join(folder, "notes.txt"), "mine");
    await Promise.all([put("erp/a.csv"), put("notes.txt")]);
    await restart().update();

    expect(readdirSync(elsewhere)).toEqual([]);
    expect(readFileSync(path.join(folder, "notes.txt"), "utf8")).toBe("mine");
    expect(readdirSync(path.join(folder, "_renamed"))).toHaveLength(2);
  });

  it("keeps an edit out of the bucket", async () => {
    const { store, folder, restart, put } = await setUp();
    await put("a.csv", "checked");
    await restart().update();
    writeFileSync(path.join(folder, "a.csv"), "edited");
    expect(Buffer.from(await store.get({ bucket, key: "a.csv" })).toString()).toBe("checked");
  });
});
