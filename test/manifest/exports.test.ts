import { createHash } from "node:crypto";
import { describe, expect, it } from "vitest";
import { bytesOf, MD5, read, readAmong, SHA256 } from "./read.ts";

const md5 = (content, spelling: "hex" | "base64") => createHash("md5").update(bytesOf(content)).digest(spelling);
const pathsOf = ({ claims }) => claims.map(({ path }) => path);
const refusal = (cause, line?) => ({
  claims: [],
  findings: [{ code: "manifest-invalid", message: expect.stringContaining(cause), ...(line && { line }) }],
});

describe("a Redshift manifest", () => {
  const unload = (keys, meta?) => ({
    entries: keys.map((key) => ({ url: `s3://b/${key}`, meta: { content_length: 9, record_count: 2 } })),
    meta,
  });

  it("claims sizes, and counts that include any header line", async () => {
    expect(await read("in/t_manifest", unload(["x/t_0"], { content_length: 9, record_count: 2 }))).toMatchObject({
      claims: [{ path: "in/t_0", digests: {}, size: 9, records: 2, dialect: { headerRows: 0, countsEmptyRows: true } }],
      findings: [],
    });
  });

  it.each([
    ["in/manifest", ["x/y=1/0", "x/y=2/0"], ["in/y=1/0", "in/y=2/0"]],
    ["in/manifest", ["x/y=1/m=1/0", "x/y=1/m=2/0"], ["in/y=1/m=1/0", "in/y=1/m=2/0"]],
    ["day=1/manifest", ["x/day=1/y=1/0"], ["day=1/y=1/0"]],
    ["manifest", ["lab/parts/0"], ["parts/0"]],
    ["manifest", ["0"], ["0"]],
  ])("at %s finds the keys %j", async (path, keys, paths) => {
    expect(pathsOf(await read(path, unload(keys)))).toEqual(paths);
  });

  it("fails when an entry was lost from its totals", async () => {
    const { findings } = await read("manifest", unload(["a"], { content_length: 18, record_count: 4 }));
    expect(findings).toMatchObject([
      { code: "total-mismatch", expected: 18, actual: 9 },
      { code: "total-mismatch", expected: 4, actual: 2 },
    ]);
  });

  it.each([
    [unload([]), "lists no files"],
    [unload(["lab/../../other/a"]), "lead out"],
    [{ entries: [{ url: "a" }] }, "s3://BUCKET/KEY"],
    [{ entries: [{ url: "s3://a/x" }, { url: "s3://b/y" }] }, "more than one bucket"],
  ])("is refused, case %#", async (content, cause) => {
    expect(await read("manifest", content)).toMatchObject(refusal(cause));
  });
});

describe("a DynamoDB export", () => {
  const summary = { manifestFilesS3Key: "p/AWSDynamoDB/01/manifest-files.json", itemCount: 3 };
  const md5Checksum = Buffer.from(MD5, "hex").toString("base64");
  const listOf = (dataFileS3Key) => `${JSON.stringify({ itemCount: 3, md5Checksum, etag: "0-1", dataFileS3Key })}\n`;
  const list = listOf("p/AWSDynamoDB/01/data/a.json.gz");
  const readExport = (files, folder = "in/01/") => {
    const all = Object.entries({ "manifest-summary.json": summary, ...files });
    return readAmong(
      `${folder}manifest-summary.json`,
      Object.fromEntries(all.map(([name, text]) => [folder + name, text])),
    );
  };

  it("claims its data, and its control files as they were read", async () => {
    const sidecars = { "manifest-files.md5": md5(list, "base64"), "manifest-summary.checksum": md5(summary, "hex") };
    const { claims, findings } = await readExport({ "manifest-files.json": list, _started: "", ...sidecars });
    expect(findings).toEqual([]);
    expect(claims[0]).toEqual({ path: "in/01/data/a.json.gz", digests: { md5: MD5 }, records: 3 });
    expect(claims.slice(1).map(({ role }) => role)).toEqual(Array(4).fill("control"));
  });

  it("is incomplete without its list", async () => {
    expect(await readExport({})).toMatchObject({ incomplete: true, findings: [{ code: "file-missing" }] });
  });

  it("finds the data that incremental exports share, but not above the source's prefix", async () => {
    const files = { "manifest-files.json": listOf("p/AWSDynamoDB/data/a.json.gz") };
    expect(pathsOf(await readExport(files))[0]).toBe("in/data/a.json.gz");
    expect(await readExport(files, "")).toMatchObject(refusal("the folder above both"));
  });

  it("fails when its items do not add up", async () => {
    const files = { "manifest-summary.json": { ...summary, itemCount: 4 }, "manifest-files.json": list };
    expect((await readExport(files)).findings).toMatchObject([{ code: "total-mismatch", expected: 4, actual: 3 }]);
  });

  it("says that items in Ion are not counted", async () => {
    const files = { "manifest-summary.json": { ...summary, outputFormat: "ION" }, "manifest-files.json": list };
    const { claims, findings } = await readExport(files);
    expect([claims[0].records, findings]).toMatchObject([undefined, [{ code: "manifest-note" }]]);
  });

  it.each([
    [{ "manifest-files.json": `${list}\n{"itemCount":` }, "ends too early", 3],
    [{ "manifest-files.json": listOf("q/data/a") }, "not a folder of this export"],
    [{ "manifest-files.json": list, "manifest-files.md5": MD5 }, "one of the two has been changed"],
  ])("is refused, case %#", async (files, cause, line?) => {
    expect(await readExport(files)).toMatchObject(refusal(cause, line));
  });
});

describe("an S3 Inventory manifest", () => {
  const key = "p/bucket/daily/data/a.csv.gz";
  const manifest = { fileFormat: "CSV", fileSchema: "Bucket, Key", files: [{ key, size: 9, MD5checksum: MD5 }] };
  const folder = "daily/2026-01-05T01-00Z/";
  const readWith = (checksum) =>
    readAmong(`${folder}manifest.json`, {
      [`${folder}manifest.json`]: manifest,
      [`${folder}manifest.checksum`]: checksum,
    });

  it("finds its data beside its dated folder", async () => {
    expect((await readWith(`${md5(manifest, "hex")}\n`)).claims).toEqual([
      { path: "daily/data/a.csv.gz", digests: { md5: MD5 }, size: 9 },
      expect.objectContaining({ path: `${folder}manifest.checksum`, role: "control" }),
    ]);
  });

  it("looks only below itself at the top of the source", async () => {
    const { claims } = await read("manifest.json", manifest);
    expect(claims).toMatchObject([{ path: "data/a.csv.gz", otherPaths: [key, "a.csv.gz"] }]);
  });

  it("is refused when it is not what its checksum says", async () => {
    expect(await readWith(MD5)).toMatchObject(refusal("manifest.checksum"));
  });
});

describe("a CNM notification", () => {
  it("gives the files of its groups, with MD5 as the default and SHA2 by its length", async () => {
    const filegroups = [
      { files: [{ name: "a.nc", uri: "s3://b/x/a.nc", size: 9, checksum: MD5, type: "data" }] },
      { files: [{ name: "b.nc", uri: "https://example.org/b.nc", checksum: SHA256, checksumType: "SHA2" }] },
    ];
    const message = { collection: { name: "swot", version: "1" }, product: { name: "g1", filegroups } };
    const { claims, metadata } = await read("in/g1.cnm.json", message);
    expect(metadata).toEqual({ collection: "swot", product: "g1" });
    expect(claims).toEqual([
      { path: "in/a.nc", digests: { md5: MD5 }, size: 9, metadata: { type: "data" } },
      { path: "in/b.nc", digests: { sha256: SHA256 }, sourceUrl: "https://example.org/b.nc" },
    ]);
  });

  it.each([
    [{ collection: "c", response: { status: "SUCCESS" } }, "reply", 3],
    [{ collection: "c", product: { files: [{ name: "a" }, { name: "b", size: -1 }] } }, "whole number", 10],
    [{ collection: "c", product: {} }, 'a list called "files"', 3],
  ])("is refused, case %#", async (content, cause, line) => {
    expect(await read("cnm.json", content)).toMatchObject(refusal(cause, line));
  });
});

describe("a data package", () => {
  it.each(["/a", "b/../a", "file:///a", "C:\\a"])("may not have the path %s", async (path) => {
    expect(await read("datapackage.json", { resources: [{ path }] })).toMatchObject(refusal("forbids", 4));
  });
});

describe("a native manifest", () => {
  it.each([`${MD5}-3`, `md5:${MD5}-3`, `"${MD5}-3"`])("claims the composite checksum %s", async (checksum) => {
    const { claims } = await read(
      "manifest.json",
      { files: [{ path: "a", checksum }] },
      { manifest: { partSize: "5 MiB" } },
    );
    const composite = { algorithm: "md5", digest: MD5, parts: 3, partSize: 5 * 2 ** 20 };
    expect(claims).toEqual([{ path: "a", digests: {}, composite }]);
  });
});
