import { describe, expect, it } from "vitest";
import { enclosingBags, recognise } from "../../shared/manifest/recognise.ts";
import { contextOf, MD5, read } from "./read.ts";

const kindsOf = (settings, ...paths) => paths.map((path) => recognise(path, contextOf(settings).contract).kind);

describe("a name", () => {
  it.each(["a/bagit.txt", "manifest", "sales_manifest", "x/manifest-summary.json", "granule.cnm.json"])(
    "%s is a manifest",
    (path) => expect(kindsOf({}, path)).toEqual(["manifest"]),
  );

  it.each(["setup.exe.manifest", "site.webmanifest", "manifest-2026-01-05.txt", "a.csv.sig"])("%s is a file", (path) =>
    expect(kindsOf({}, path)).toEqual(["file"]),
  );

  it.each([
    ...["manifest-md5.txt", "tagmanifest-sha3-256.txt", "bag-info.txt", "fetch.txt"].map((name) => [name, "bagit.txt"]),
    ...["manifest-files.json", "manifest-files.md5", "_started"].map((name) => [name, "manifest-summary.json"]),
    ["manifest.checksum", "manifest.json"],
  ])("%s is a control file of %s", (name, manifest) => {
    expect(recognise(`in/${name}`, contextOf().contract)).toEqual({ kind: "control", manifest: `in/${manifest}` });
  });

  it.each(["manifest_20260301.csv", "2026-03-01_manifest.xlsx", "manifest-20260301.json", "manifest.yaml"])(
    "%s is a manifest too",
    (path) => expect(kindsOf({}, path)).toEqual(["manifest"]),
  );

  it.each(["a/_SUCCESS", "a.csv.done", "day.ok", "SHA256SUMS.sig", "SHA256SUMS.gpg", "manifest.json.minisig"])(
    "%s is ignored",
    (path) => expect(kindsOf({}, path)).toEqual(["ignored"]),
  );

  it("is no mere marker where the contract names it", () => {
    expect(kindsOf({ manifest: { files: ["*.done"] } }, "a.done", "a.ok")).toEqual(["manifest", "ignored"]);
    const marked = { manifest: { from: "objects", marker: "day.done" } };
    expect(kindsOf(marked, "day.done", "_SUCCESS")).toEqual(["manifest", "ignored"]);
  });

  it("is a manifest only if the contract's globs say so, where it has any", () => {
    const settings = { manifest: { files: ["*.ctl", "out/list.txt"] } };
    expect(kindsOf(settings, "a/b.ctl", "out/list.txt")).toEqual(["manifest", "manifest"]);
    expect(kindsOf(settings, "list.txt", "a.csv.md5", "fetch.txt")).toEqual(["file", "file", "file"]);
  });

  it("is ignored by the contract's globs, before all else", () => {
    const kinds = kindsOf({ ignore: ["*.log", "old/**"] }, "a/.b.log", "old/x/MD5SUMS", "a/old/b");
    expect(kinds).toEqual(["ignored", "ignored", "file"]);
  });

  it("is its own manifest, or part of a marker's batch, for a source that sends none", () => {
    expect(kindsOf({ manifest: { from: "objects" } }, "a.csv", ".DS_Store")).toEqual(["manifest", "ignored"]);
    const marked = { manifest: { from: "objects", marker: "_SUCCESS" } };
    expect(kindsOf(marked, "a/_SUCCESS", "a/manifest.json")).toEqual(["manifest", "file"]);
  });

  it("lies in the payload of a bag above each data folder", () => {
    expect(enclosingBags("data/b/data/bagit.txt")).toEqual(["bagit.txt", "data/b/bagit.txt"]);
    expect(enclosingBags("metadata/data")).toEqual([]);
  });
});

describe("content", () => {
  it.each([
    ["native", "sent.dat", { files: [{ path: "a" }] }],
    ["native", "sent.yaml", "files:\n  - path: a\n"],
    ["native", "manifest.json", { fileFormat: "CSV", fileSchema: "id", resources: [], files: [{ path: "a" }] }],
    ["data-package", "sent", "name: x\nresources:\n- path: a\n"],
    ["data-package", "datapackage.json", { files: 1, resources: [{ path: "a" }] }],
    ["s3-inventory", "manifest.json", { fileFormat: "CSV", fileSchema: "Key", files: [{ key: "a" }] }],
    ["redshift-unload", "manifest.json", { entries: [{ url: "s3://b/a" }] }],
    ["cnm", "message.json", { collection: "c", product: { files: [{ name: "a" }] } }],
    ["checksum-list", "manifest", `${MD5}  a\n`],
  ])("shows the format %s in %s", async (format, name, content) => {
    expect(await read(name, content)).toMatchObject({ format, claims: [{ path: "a" }], findings: [] });
  });
});
