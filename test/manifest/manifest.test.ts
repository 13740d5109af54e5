import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Claim } from "../../shared/manifest/claim.ts";
import { isIgnored } from "../../shared/manifest/ignored.ts";
import { readManifest } from "../../shared/manifest/manifest.ts";
import { recognise } from "../../shared/manifest/recognise.ts";
import { contextOf, MD5, read, SHA256 } from "./read.ts";

const isManifest = (path) => recognise(path, contextOf().contract).kind === "manifest";

describe("names", () => {
  it.each([
    ...["manifest.json", "a/day.manifest.json", "datapackage.json", "datapackage.yml", "SHA256SUMS", "a/B2SUMS"],
    ...["md5sum.txt", "tool_checksums.txt", "a.csv.md5", "a.csv.SHA256"],
  ])("%s is a manifest", (path) => expect(isManifest(path)).toBe(true));

  it.each([
    ...["a.csv", "shipmanifest.json", "monthly-sums.txt", "opossums", "manifest.json/", "SHA256SUMS/a"],
    ...["._a.csv.md5", "_temporary/0/manifest.json", "manifest.json.filepart"],
  ])("%s is not a manifest", (path) => expect(isManifest(path)).toBe(false));

  it.each([
    ...["", "a/", "a/.DS_Store", "THUMBS.DB", "desktop.ini", "._a.csv", "a_$folder$", "a.csv.filepart", "~$a.xlsx"],
    ...["a.csv.1f2e.partial", "a.crdownload", ".a.csv.Xy12Zq", "out/_temporary/0/part-0", "a.csv._COPYING_"],
  ])("%j is ignored", (path) => expect(isIgnored(path)).toBe(true));

  it.each(["a.csv", "part-0000", "partial.csv", "not_temporary/a", ".env.sample", "_SUCCESS"])(
    "%s is not ignored",
    (path) => expect(isIgnored(path)).toBe(false),
  );
});

describe("an invalid manifest", () => {
  const oneFile = (fields) => ({ files: [{ path: "a", ...fields }] });
  const bomb = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`).join("\n");

  it.each([
    ["SHA256SUMS", " \n", undefined, "is empty"],
    ["SHA256SUMS", "# nothing\n", undefined, "lists no files"],
    ["SHA256SUMS", `${SHA256}  SHA256SUMS\n`, undefined, "lists no files"],
    ["SHA256SUMS", `${SHA256}  a\r\n\r\n${SHA256.slice(1)}  b\r\n`, 3, "63 characters"],
    ["SHA256SUMS", `${MD5}  a\n`, 1, "SHA-256 has 64"],
    ["SHA256SUMS", `${SHA256}\n`, 1, "no file name"],
    ["SHA256SUMS", `\\${SHA256}  a\\t\n`, 1, "escape"],
    ["SHA256SUMS", "a".repeat(5000), 1, "too long"],
    ["MD4SUMS", `${MD5}  a\n`, 1, '"MD4" is not one of'],
    ["SM3SUMS", `${SHA256}  a\n`, 1, '"SM3" is not one of'],
    ["MD5SUMS", `${MD5}  a\n${"0".repeat(32)}  ./a\n`, 2, "different claim on line 1"],
    ["manifest.json", '{\n"files": [\n{"path": "a"},\n]}', 4, "a comma follows the last item"],
    ["manifest.json", '{\n"files": [{"path": "a"', 2, "ends too early"],
    ["manifest.json", '{"files": [{"path": "a",\n"path": "b"}]}', 2, '"path" is there twice'],
    ["manifest.json", '{"files": [{"path": "a", "x": 1e999}]}', 1, "too large"],
    ["manifest.json", "[".repeat(100_000), 1, "nested"],
    ["manifest.json", [], 1, "must be an object"],
    ["manifest.json", { file: [] }, 1, 'a list called "files"'],
    ["manifest.json", { files: [] }, undefined, "lists no files"],
    ["manifest.json", { files: [{ path: "a" }, {}] }, 6, 'no "path"'],
    ["manifest.json", oneFile({ checksum: `sha999:${SHA256}` }), 5, '"sha999" is not one of'],
    ["manifest.json", oneFile({ checksum: "" }), 5, "0 characters"],
    ["manifest.json", oneFile({ checksum: MD5, md5: "0".repeat(32) }), 6, "two different"],
    ["manifest.json", oneFile({ size: -1 }), 5, "whole number"],
    ["manifest.json", oneFile({ size: 1, Size: 2 }), 5, "the same field"],
    ["manifest.json", oneFile({ record_count: "1,200" }), 5, "whole number"],
    ["manifest.json", oneFile({ note: "x".repeat(9000) }), 4, "8 KiB"],
    ["datapackage.json", { resources: [{ path: ["a", "b"], hash: MD5 }] }, 4, "several files"],
    ["datapackage.yaml", "resources:\n  - path: a\n    bytes: many\n", 3, "whole number"],
    ["datapackage.yaml", "resources:\n  - path: a\n    path: b\n", 3, "twice"],
    ["datapackage.yaml", "resources:\n\t- path: a\n", 2, "not valid YAML"],
    ["datapackage.yaml", "[".repeat(20_000) + "]".repeat(20_000), 1, "nested"],
    ["datapackage.yaml", `[${"1,".repeat(300_000)}]`, undefined, "too many items"],
    ["datapackage.yaml", `${"- ".repeat(5000)}a`, 1, "nested"],
    ["datapackage.yaml", "resources: &a [*a]\n", undefined, "nested"],
    ["datapackage.yaml", `a0: &a0 [x]\n${bomb}`, undefined, "alias"],
  ])("case %#, %s, gives no claims, the line and the cause", async (name, content, line, cause) => {
    const { claims, findings } = await read(`in/${name}`, content);
    expect(claims).toEqual([]);
    expect(findings).toMatchObject([{ code: "manifest-invalid", file: `in/${name}`, action: "quarantine" }]);
    expect([findings[0].line, findings[0].message]).toEqual([line, expect.stringContaining(cause)]);
  });

  it.each([
    ...["../a", "b/../../in/a", "..\\a", "/etc/a", "C:\\a", "\\\\host\\a", "s3://bucket/a"],
    ...["", ".", "a/", "a/..", "a\0", "\ud800", "é".repeat(600)],
  ])("includes one with the path %j", async (path) => {
    const { claims, findings } = await read("in/manifest.json", { files: [{ path: "good" }, { path }] });
    expect([claims, findings]).toMatchObject([[], [{ code: "manifest-invalid", line: 6 }]]);
  });

  it("gives a bounded number of short findings", async () => {
    const { findings } = await read("MD5SUMS", `${MD5}  ../${"a".repeat(900)}\n`.repeat(1000));
    expect(findings).toHaveLength(20);
    expect(findings.at(-1).message).toContain("the rest of the manifest was not read");
    expect(Math.max(...findings.map(({ message }) => message.length))).toBeLessThan(300);
  });
});

describe("reading a manifest", () => {
  const error = new Error("slow down");
  const throwing = () => {
    throw error;
  };

  it("refuses an oversized one unread", async () => {
    const { findings } = await readManifest({ path: "MD5SUMS", size: 2 ** 30, read: throwing }, contextOf());
    expect(findings).toMatchObject([{ code: "manifest-invalid", message: expect.stringContaining("64 MiB") }]);
  });

  it("passes on an error of the read", async () => {
    await expect(readManifest({ path: "MD5SUMS", size: 9, read: throwing }, contextOf())).rejects.toBe(error);
  });

  it("leaves the folder's own key as it is", async () => {
    expect((await read("x//../MD5SUMS", `${MD5}  b/../a\n`)).claims[0].path).toBe("x//../a");
  });

  it("takes 100,000 files", async () => {
    const text = Array.from({ length: 100_000 }, (_, index) => `${MD5}  ${index}\n`).join("");
    expect((await read("MD5SUMS", text)).claims).toHaveLength(100_000);
  });

  it.each([
    ["MD5SUMS", `${MD5}  a\nMD5 (b/c) = ${MD5}\n`],
    ["manifest.json", `{"x": [1.5, null], "files": [{"path": "a", "size": 1, "y": {}, "checksum": "md5:${MD5}"}]}`],
    ["datapackage.yaml", "x: &x {header: false}\nresources:\n  - path: [a]\n    dialect: *x\n    rows: 1\n"],
  ])("gives claims inside the folder or a finding, however %s is damaged", async (name, text) => {
    const damage = fc.string({ unit: fc.constantFrom(...'{}[]:,"\\/.*&!<?-0e \n\0\u00a0'), maxLength: 3 });
    const edits = fc.array(fc.tuple(fc.nat(text.length), fc.nat(3), damage), { maxLength: 3 });
    const property = fc.asyncProperty(edits, async (changes) => {
      const damaged = changes.reduce((all, [at, cut, put]) => all.slice(0, at) + put + all.slice(at + cut), text);
      const { claims, findings } = await read(`in/${name}`, damaged);
      expect(claims.length === 0).toBe(findings.some(({ code }) => code === "manifest-invalid"));
      for (const claim of claims) expect(Claim.parse(claim).path).toMatch(/^in\/(?!\.\.\/)./s);
    });
    await fc.assert(property, { seed: 3, numRuns: 600 });
  });
});
