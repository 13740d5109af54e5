import { createHash } from "node:crypto";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { manifestCommand } from "../../cli/commands/manifest.ts";
import { verifyCommand } from "../../cli/commands/verify.ts";
import { capturedRun } from "../cli/captured-run.ts";
import { folderOf } from "../cli/folder-of.ts";

const [A, B] = ["id\n1\n2\n", "id\n3\n4\n"];
const WRONG = "0a".repeat(16);
const CARGO = "shipment,name,weight\n1,Widget,3\n";
const SIGNATURE = "-----BEGIN PGP SIGNATURE-----\n\niQEz\n-----END PGP SIGNATURE-----\n";
const md5 = (content) => createHash("md5").update(content).digest("hex");
const sums = (files) =>
  Object.entries(files)
    .map(([path, content]) => `${md5(content)}  ${path}\n`)
    .join("");
const native = (fields) => JSON.stringify({ files: [{ path: "a.csv", ...fields }] });
const smartrun = (...words) => capturedRun([manifestCommand, verifyCommand], words);

async function verifiedAt(location) {
  const { verdict, deliveries } = JSON.parse((await smartrun("verify", location, "--json")).stdout);
  const findings = deliveries.flatMap((delivery) => delivery.findings).filter(({ severity }) => severity !== "info");
  const checked = deliveries.flatMap(({ files }) => files.map(({ path }) => path));
  return { outcome: [verdict, ...findings.map(({ code }) => code)], findings, checked };
}
const verified = (files, target = "") => verifiedAt(join(folderOf(files), target));

describe("a sidecar", () => {
  it("that lists another file does not pass the one that it is named after", async () => {
    const files = { "a.csv": A, "b.csv": B, "a.csv.md5": sums({ "b.csv": B }) };
    expect((await verified(files, "a.csv")).outcome).toEqual(["fail", "manifest-missing"]);
  });

  it.each([
    ["a.csv.md5", "b.csv", "a.csv"],
    ["a.md5", "a.csv", "a.tsv"],
  ])("%s that lists an absent %s is held to %s, with a warning", async (sidecar, listed, there) => {
    const result = await verified({ [there]: A, [sidecar]: sums({ [listed]: A }) });
    expect(result).toMatchObject({ outcome: ["warn", "manifest-note"], checked: [there] });
  });

  it.each([
    ["a.2026.md5", "a.2026.csv"],
    ["a.v2.md5", "a.v2.tar.gz"],
    ["r.md5", "r.xml"],
  ])("%s is for %s", async (sidecar, file) => {
    expect(await verified({ [file]: A, [sidecar]: md5(A) })).toMatchObject({ outcome: ["pass"], checked: [file] });
  });

  it("shows a swap with another of its folder, and of no other folder", async () => {
    const diagnoses = async (other) => {
      const { findings } = await verified({ a: B, "a.md5": md5(A), [other]: A, [`${other}.md5`]: md5(B) });
      return findings.map(({ diagnosis }) => diagnosis);
    };
    expect(await diagnoses("b")).toEqual(["swapped-files", "swapped-files"]);
    expect(await diagnoses("sub/b")).toEqual([undefined, undefined]);
  });
});

describe("a claim under an unusual name", () => {
  it.each([
    [
      "manifest.csv",
      `File,MD5 Checksum (hex),Record Count (excl. header)\na.csv,${md5(A)},77`,
      "record-count-mismatch",
    ],
    ["manifest.csv", `File [as sent],Checksum (MD5)\na.csv,${WRONG}`, "digest-mismatch"],
    ["manifest.json", native({ md5sum: WRONG }), "digest-mismatch"],
    ["manifest.json", native({ hash: WRONG }), "digest-mismatch"],
    ["manifest.json", native({ md5: md5(A), size_bytes: 999 }), "size-mismatch"],
    ["manifest.yaml", native({ md5: md5(A), rowCount: 77 }), "record-count-mismatch"],
  ])("is checked in %s: %s", async (name, text, code) => {
    expect((await verified({ "a.csv": A, [name]: text })).outcome).toEqual(["fail", code]);
  });

  it.each([
    ["manifest.csv", `File,Size,Source MD5\na.csv,7,${WRONG}`, "source_md5"],
    ["manifest.csv", `File,MD5,Line Count\na.csv,${md5(A)},77`, "line_count"],
    ["manifest.csv", `File,MD5,Rows (incl. header)\na.csv,${md5(A)},3`, "rows_(incl._header)"],
    ["manifest.json", native({ md5: md5(A), payloadSize: 9 }), "payloadSize"],
  ])("is named in a warning in %s: %s", async (name, text, field) => {
    const { outcome, findings } = await verified({ "a.csv": A, [name]: text });
    expect([outcome[0], findings.at(-1).message]).toEqual(["warn", expect.stringContaining(`"${field}"`)]);
  });

  it("is mere metadata beside a claim of its kind", async () => {
    const text = native({ md5: md5(A), etag: WRONG, batch: WRONG, size: 7, length: "3 min", discount: 5 });
    expect((await verified({ "a.csv": A, "manifest.json": text })).outcome).toEqual(["pass"]);
  });
});

describe("a lone cell among a spreadsheet's files", () => {
  it.each([
    ["lab results.csv (resent)", ["fail", "file-missing"]],
    ["Patient Notes", ["warn", "manifest-note"]],
    ["# written by export.py", ["pass"]],
  ])("%j gives %j", async (cell, outcome) => {
    const files = { "a.csv": A, "manifest.csv": `File,MD5\na.csv,${md5(A)}\n${cell},\n` };
    expect((await verified(files)).outcome).toEqual(outcome);
  });
});

describe.each([
  ["manifest.csv", CARGO],
  ["manifest.json", '{"name":"app"}'],
  ["SALES_SUMS.txt", "region,sum\nnorth,3\n"],
])("data called %s", (name, content) => {
  it("is payload where a manifest lists it", async () => {
    const files = { [name]: content, MD5SUMS: sums({ [name]: content }) };
    expect(await verified(files)).toMatchObject({ outcome: ["pass"], checked: [name] });
    expect(await verified(files, name)).toMatchObject({ outcome: ["pass"], checked: [name] });
  });

  it("is refused until one does, with the way out", async () => {
    const root = folderOf({ [name]: content });
    const [refusal] = (await verifiedAt(root)).findings;
    expect(refusal).toMatchObject({ code: "manifest-invalid", nextStep: expect.stringContaining("manifest.files") });
    expect((await smartrun("manifest", root, "--format", "sha256sum")).stderr).toContain("Listed as data");
    expect(await verifiedAt(root)).toMatchObject({ outcome: ["pass"], checked: [name] });
  });
});

describe("a detached signature", () => {
  it("is no delivery, and vouches for nothing", async () => {
    const files = { a: A, "MD5SUMS.asc": SIGNATURE };
    expect((await verified({ ...files, MD5SUMS: sums({ a: A }) })).outcome).toEqual(["pass"]);
    expect((await verified(files)).outcome).toEqual(["fail", "manifest-missing"]);
    expect((await verified(files, "MD5SUMS.asc")).outcome).toEqual(["fail", "manifest-missing"]);
  });

  it("is not what is left of a signed list that lost its head", async () => {
    const files = { a: A, "MD5SUMS.asc": sums({ a: A }) + SIGNATURE };
    expect((await verified(files)).outcome).toEqual(["fail", "manifest-invalid"]);
  });
});

describe("a digest that another manifest lists, and that does not match", () => {
  it.each([
    [{ size: 7 }, "error"],
    [{ sha256: createHash("sha256").update(A).digest("hex") }, "warning"],
  ])("contests the claim %j with severity %s", async (fields, severity) => {
    const { findings } = await verified({ "a.csv": A, "a.csv.md5": WRONG, "manifest.json": native(fields) });
    expect(findings.filter(({ code }) => code === "digest-contested")).toMatchObject([{ severity }]);
  });
});

describe("a missing file's hint", () => {
  it.each([
    ["a.csv", "a.csv.gz", "packed"],
    ["a.csv.gz", "a.csv", "packed"],
    ["a.csv", "a.dat", "its extension"],
  ])("for %s names %s", async (listed, there, words) => {
    const [{ message }] = (await verified({ [there]: gzipSync(A), MD5SUMS: sums({ [listed]: A }) })).findings;
    expect(message).toMatch(new RegExp(`"${there}" is there.*${words}`));
  });

  it("stays within the manifest's folder", async () => {
    const [{ message }] = (await verified({ "y/a.csv": A, "x/MD5SUMS": sums({ "a.csv": A }) })).findings;
    expect(message).not.toContain("y/a.csv");
  });
});

describe("a list that was written from above its folder", () => {
  const files = { "out/a.csv": A, "out/MD5SUMS": sums({ "out/a.csv": A, "./out/MD5SUMS": "" }) };

  it.each(["", "out", "out/MD5SUMS", "out/a.csv"])("is read when %j is verified", async (target) => {
    expect((await verified(files, target)).outcome).toEqual(["pass"]);
  });

  it("must name that very folder", async () => {
    const { outcome } = await verified({ "in/a.csv": A, "in/MD5SUMS": sums({ "out/a.csv": A }) });
    expect(outcome).toContain("file-missing");
  });
});

describe("a Redshift text file", () => {
  it.each(["1|a\n|\n2|b\n", "1|a\r\n|\r\n2|b\r\n", "1\n\n2\n", "1|a\n2|b\n|"])("%j has three records", async (part) => {
    const entries = [{ url: "s3://b/x_0000", meta: { content_length: part.length, record_count: 3 } }];
    const { outcome } = await verified({ x_0000: part, x_manifest: JSON.stringify({ entries }) });
    expect(outcome).toEqual(["warn", "digest-unclaimed"]);
  });
});
