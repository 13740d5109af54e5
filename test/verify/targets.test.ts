import { readFileSync } from "node:fs";
import { join } from "node:path";
import { XMLParser, XMLValidator } from "fast-xml-parser";
import { describe, expect, it } from "vitest";
import { manifestCommand } from "../../cli/commands/manifest.ts";
import { verifyCommand } from "../../cli/commands/verify.ts";
import { sha256Hex } from "../../shared/digest/fingerprint.ts";
import { capturedRun } from "../cli/captured-run.ts";
import { folderOf, gateFolderFor } from "../cli/folder-of.ts";
import { account, Bucket, startEndpoint } from "../local/s3-fixture.ts";
import { loopbackServer } from "../origins/loopback-server.ts";

const smartrun = (...words) => capturedRun([manifestCommand, verifyCommand], words);
const sums = (...names) => names.map((name) => `${sha256Hex("good")}  ${name}\n`).join("");

async function outline(...words) {
  const { deliveries } = JSON.parse((await smartrun("verify", ...words, "--json")).stdout);
  return deliveries.map(({ manifest, files, findings }) => [
    manifest,
    ...files.map(({ path }) => path),
    ...findings.map(({ code }) => code),
  ]);
}

describe("verifying one file", () => {
  const FILES = { "sub/a": "good", "sub/b": "evil", "sub/extra": "", SHA256SUMS: sums("sub/a", "sub/b") };

  it("holds a manifest's files to it, and minds no other", async () => {
    const root = folderOf({ ...FILES, MD5SUMS: "invalid" });
    expect(await outline(join(root, "SHA256SUMS"))).toEqual([["SHA256SUMS", "sub/a", "sub/b", "digest-mismatch"]]);
  });

  it("holds a data file alone to the manifest above it, or to the one that is named", async () => {
    const root = folderOf({ ...FILES, list: sums("b") });
    expect(await outline(join(root, "sub/a"))).toEqual([["SHA256SUMS", "sub/a"]]);
    expect(await outline(join(root, "sub/b"), "--manifest", join(root, "list"))).toEqual([
      ["list", "b", "digest-mismatch"],
    ]);
  });

  it("fails a file that nothing lists, and blames the broken manifest beside it", async () => {
    const root = folderOf({ unlisted: "", "unlisted.md5": "invalid" });
    expect(await outline(join(root, "unlisted"))).toEqual([
      ["unlisted.md5", "manifest-invalid"],
      [null, "manifest-missing"],
    ]);
  });

  it("takes a bag by any of its control files, and one file of its payload alone", async () => {
    const root = folderOf({ a: "", "sub/b": "" });
    await smartrun("manifest", root, "--format", "bagit");
    expect(await outline(join(root, "manifest-sha256.txt"))).toEqual([["bagit.txt", "data/a", "data/sub/b"]]);
    expect(await outline(join(root, "data/a"))).toEqual([["bagit.txt", "data/a"]]);
  });
});

describe("verifying an s3:// prefix", () => {
  const on = (url) => ["--local", gateFolderFor(url, account.credentials)];

  it("judges what is under the prefix, and nothing beside it", async () => {
    const { url, s3 } = await startEndpoint();
    const objects = { "lab/": "", "lab/a +b": "good", "lab/c": "evil", "lab/SHA256SUMS": sums("a +b", "c"), lab2: "" };
    for (const [Key, Body] of Object.entries(objects)) await s3.putObject({ Bucket, Key, Body });
    expect(await outline("s3://landing/lab", ...on(url))).toEqual([["SHA256SUMS", "a +b", "c", "digest-mismatch"]]);
    expect((await smartrun("verify", "s3://landing/none", ...on(url))).status).toBe(2);
    expect((await smartrun("verify", "s3://none/lab", ...on(url))).stderr).toContain("NoSuchBucket");
  });

  it("takes claims from the objects of a batch, where the contract asks for it", async () => {
    const { url, s3 } = await startEndpoint();
    const Metadata = { sha256: sha256Hex("good") };
    for (const Body of ["good", "evil"]) await s3.putObject({ Bucket, Key: `lab/1/${Body}`, Body, Metadata });
    await s3.putObject({ Bucket, Key: "lab/1/_SUCCESS", Body: "" });
    const contract = join(folderOf({ c: "source: lab\nmanifest: { from: objects, marker: _SUCCESS }" }), "c");
    expect(await outline("s3://landing/lab", "--contract", contract, ...on(url))).toEqual([
      ["1/_SUCCESS", "1/evil", "1/good", "digest-mismatch"],
    ]);
  });

  it.each([
    [403, "S3 answered 403"],
    [412, "replaced or deleted during the check"],
  ])("pins reads by ETag, and gives no verdict on a %i", async (status, words) => {
    const pins = [];
    const { url } = await loopbackServer((request, response) => {
      const listing = '<Contents><Key>SHA256SUMS</Key><Size>9</Size><ETag>"e1"</ETag></Contents>';
      if (request.url.includes("list-type")) return response.end(`<ListBucketResult>${listing}</ListBucketResult>`);
      pins.push(request.headers["if-match"]);
      response.writeHead(status).end();
    });
    const seen = await smartrun("verify", "s3://landing", ...on(url));
    expect([seen, pins]).toEqual([{ status: 2, stdout: "", stderr: expect.stringContaining(words) }, ['"e1"']]);
  });
});

describe("the JUnit report", () => {
  async function junitOf(target) {
    const file = join(folderOf({}), "reports/junit.xml");
    await smartrun("verify", target, "--junit", file);
    const xml = readFileSync(file, "utf8");
    expect(XMLValidator.validate(xml)).toBe(true);
    expect(xml.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\uffff]/u);
    const options = { ignoreAttributes: false, attributeNamePrefix: "", htmlEntities: true };
    return new XMLParser(options).parse(xml).testsuites.testsuite;
  }

  it("has a case for the manifest and for each file, whatever its name holds", async () => {
    const root = folderOf({ a: "good", extra: "", SHA256SUMS: sums("a", '<&">]]>\x1b\uffff') });
    expect(await junitOf(root)).toMatchObject({
      tests: "4",
      failures: "1",
      testcase: [
        { name: "SHA256SUMS" },
        { name: "a" },
        { name: '<&">]]>\\u001b\\uffff', failure: { type: "file-missing" } },
        { name: "extra", "system-out": expect.stringContaining("file-unlisted") },
      ],
    });
  });

  it("has an error where there is no verdict", async () => {
    expect(await junitOf(join(folderOf({}), "none"))).toMatchObject({ errors: "1", testcase: { error: {} } });
  });
});
