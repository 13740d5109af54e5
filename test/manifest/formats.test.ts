import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { pathsOf } from "../../shared/rules/locate.ts";
import { MD5, read, SHA256 } from "./read.ts";

const claimsOf = async (path, content) => (await read(path, content)).claims;

describe("the native manifest", () => {
  it("keeps a file's metadata on its claim and the rest on the manifest", async () => {
    const file = { path: "./a.csv", size: 0, checksum: `SHA256:${SHA256.toUpperCase()}`, record_count: 0 };
    const manifest = await read("in/manifest.json", {
      source_url: "https://example.org/",
      files: [{ ...file, source_url: "https://example.org/a", batch: 7 }, { path: "b" }],
    });
    expect(manifest).toEqual({
      format: "native",
      metadata: { source_url: "https://example.org/" },
      findings: [],
      claims: [
        {
          path: "in/a.csv",
          digests: { sha256: SHA256 },
          size: 0,
          records: 0,
          sourceUrl: "https://example.org/a",
          metadata: { batch: 7 },
        },
        { path: "in/b", digests: {} },
      ],
    });
  });

  it("takes claims in other spellings for claims", async () => {
    const claims = await claimsOf("manifest.json", { Files: [{ Path: "a", Size: "12", recordCount: 3, MD5 }] });
    expect(claims).toEqual([{ path: "a", digests: { md5: MD5 }, size: 12, records: 3 }]);
  });
});

describe("a checksum list", () => {
  it.each([
    [`${SHA256}  a b.csv`, "a b.csv"],
    [`${SHA256} *a.csv`, "a.csv"],
    [`${SHA256}  *s `, "*s "],
    [`  ${SHA256}\ta.csv`, "a.csv"],
    [`${SHA256} ./sub//a.csv`, "sub/a.csv"],
    [`\\${SHA256}  x\\\\n\\ny`, "x\\n\ny"],
    [`${SHA256}  x\\ny`, "x\\ny"],
    [`SHA256 (a) = b.csv) = ${SHA256}`, "a) = b.csv"],
    [`SHA2-256(a.csv)= ${SHA256}`, "a.csv"],
  ])("reads %j", async (line, path) => {
    expect(await claimsOf("SHA256SUMS", `# nightly\n\n${line}\n`)).toEqual([
      expect.objectContaining({ digests: { sha256: SHA256 } }),
    ]);
    expect((await claimsOf("SHA256SUMS", line)).flatMap(pathsOf)).toContain(path);
  });

  it("reads back any name that GNU tools write", async () => {
    const names = fc.string({ unit: fc.constantFrom(..."a é*#()=\\\n\r\t%+\u2028"), maxLength: 12 });
    const property = fc.asyncProperty(names, fc.boolean(), async (rest, isTagged) => {
      const path = `${rest.replace(/^\\+/, "")}x`;
      const escaped = path.replaceAll("\\", "\\\\").replaceAll("\n", "\\n").replaceAll("\r", "\\r");
      const line = isTagged ? `MD5 (${escaped}) = ${MD5}` : `${MD5}  ${escaped}`;
      const claims = await claimsOf("MD5SUMS", `${escaped === path ? "" : "\\"}${line}\n`);
      expect(claims).toMatchObject([{ digests: { md5: MD5 } }]);
      expect(claims.flatMap(pathsOf)).toContain(path);
    });
    await fc.assert(property, { seed: 2, numRuns: 300 });
  });

  it("joins one file's lines for several algorithms", async () => {
    const text = `MD5 (a) = ${MD5}\nSHA256 (a) = ${SHA256}\n${SHA256}  ./a\n`;
    expect(await claimsOf("CHECKSUMS", text)).toEqual([{ path: "a", digests: { md5: MD5, sha256: SHA256 } }]);
  });

  it("leaves out its own entry, and says so", async () => {
    const { claims, findings } = await read("in/MD5SUMS", `${MD5}  a\n${MD5}  MD5SUMS\n`);
    expect(claims.map(({ path }) => path)).toEqual(["in/a"]);
    expect(findings).toMatchObject([{ code: "manifest-note", line: 2, action: "continue" }]);
  });
});

describe("a sidecar", () => {
  const base64 = Buffer.from(MD5, "hex").toString("base64");
  it.each([MD5, ` ${MD5.toUpperCase()} \r\n`, base64, `${MD5}  -\n`, `MD5(stdin)= ${MD5}`, `${MD5} *a.csv`])(
    "reads %j",
    async (text) => {
      expect(await claimsOf("in/a.csv.MD5", text)).toEqual([{ path: "in/a.csv", digests: { md5: MD5 } }]);
    },
  );
});

describe("a data package", () => {
  it("gives claims with no schema in them, and a dialect only where it is unusual", async () => {
    const { claims, metadata } = await read("datapackage.json", {
      name: "prices",
      licenses: [{ path: "LICENSE" }],
      resources: [
        { path: "a.csv", hash: MD5, bytes: 9, format: "csv", schema: {}, dialect: { delimiter: ",", header: true } },
        { path: ["b.csv"], hash: "", stats: { sha256: SHA256, rows: 2 }, dialect: { delimiter: ";", header: false } },
        { name: "inline", data: [] },
      ],
    });
    expect(metadata).toEqual({ name: "prices" });
    expect(claims).toEqual([
      { path: "a.csv", digests: { md5: MD5 }, size: 9, metadata: { format: "csv" } },
      { path: "b.csv", digests: { sha256: SHA256 }, records: 2, dialect: { delimiter: ";", headerRows: 0 } },
    ]);
  });

  it("warns that a remote resource was not checked, and shows no secret of its URL", async () => {
    const text = `resources:\n  - path: a.csv\n    hash: sha256:${SHA256}\n  - path: https://u:pw@example.org/b?key=1\n`;
    const { claims, findings } = await read("datapackage.yml", text);
    expect(claims).toEqual([{ path: "a.csv", digests: { sha256: SHA256 } }]);
    expect(findings).toMatchObject([
      { severity: "warning", line: 4, message: expect.stringContaining('"https://example.org/b"') },
    ]);
  });
});

describe.each([
  ["MD5SUMS", `${MD5}  café €.csv\n`],
  ["manifest.json", `{\n"files": [{ "path": "café €.csv", "checksum": "${MD5}" }]\n}\n`],
  ["datapackage.yaml", `resources:\n  - path: café €.csv\n    hash: ${MD5}\n`],
])("%s as people save it", (name, text) => {
  it.each([
    ["with a byte order mark and CRLF", `\ufeff${text.replaceAll("\n", "\r\n")}`],
    ["with CR", text.replaceAll("\n", "\r")],
    ["in UTF-16LE", Buffer.from(`\ufeff${text}`, "utf16le")],
    ["in UTF-16BE with no mark", Buffer.from(text, "utf16le").swap16()],
    ["in Windows-1252", Buffer.from(text.replace("€", "\x80"), "latin1")],
  ])("is read %s", async (_, content) => {
    expect(await claimsOf(name, content)).toMatchObject([{ path: "café €.csv", digests: { md5: MD5 } }]);
  });
});
