import { createHash } from "node:crypto";
import { describe, expect, it } from "vitest";
import { judgePayload } from "../../shared/rules/judge-payload.ts";
import { MD5, readAmong, SHA256 } from "./read.ts";

const declare = (version = "1.0", encoding = "UTF-8") =>
  `BagIt-Version: ${version}\nTag-File-Character-Encoding: ${encoding}\n`;
const sha256 = (content) => createHash("sha256").update(content).digest("hex");
const LIST = `${MD5}  data/a\n`;

function bag(files) {
  const all = Object.entries({ "bagit.txt": declare(), "manifest-md5.txt": LIST, ...files });
  const there = all.filter(([, content]) => content !== undefined);
  return readAmong("in/bagit.txt", Object.fromEntries(there.map(([name, content]) => [`in/${name}`, content])));
}
const payloadOf = async (files) => (await bag(files)).claims.filter(({ role }) => role === undefined);

describe("a bag", () => {
  it("joins its manifests, its origins and its totals, and pins each tag file as it was read", async () => {
    const files = {
      "manifest-sha256.txt": `${SHA256.toUpperCase()}\tdata/a\r`,
      "fetch.txt": "https://example.org/a 120 data/a\n",
      "bag-info.txt": "Payload-Oxum: 120.10\nContact-Name: Desk\n  one\nContact-Name: Desk two\n",
      "tagmanifest-md5.txt": `${MD5} bagit.txt\n${MD5} notes/read.me\n`,
    };
    const { claims, findings, payload, metadata } = await bag(files);
    expect(findings).toEqual([]);
    expect(payload).toEqual({ prefix: "in/data/", bytes: 120, files: 10 });
    expect(metadata["Contact-Name"]).toEqual(["Desk one", "Desk two"]);
    expect(claims.slice(0, 3)).toEqual([
      { path: "in/data/a", digests: { md5: MD5, sha256: SHA256 }, size: 120, sourceUrl: "https://example.org/a" },
      { path: "in/bagit.txt", digests: { md5: MD5, sha256: sha256(declare()) }, role: "tag" },
      { path: "in/notes/read.me", digests: { md5: MD5 }, role: "tag" },
    ]);
    for (const [name, content] of Object.entries(files)) {
      expect(claims).toContainEqual({ path: `in/${name}`, digests: { sha256: sha256(content) }, role: "tag" });
    }
  });

  it("fails a tag file whose SHA-256 is not the tag manifest's", async () => {
    const { findings } = await bag({ "tagmanifest-sha256.txt": `${SHA256} manifest-md5.txt\n` });
    expect(findings).toMatchObject([
      { code: "digest-mismatch", file: "in/manifest-md5.txt", expected: SHA256, actual: sha256(LIST) },
    ]);
  });

  it("is incomplete until a payload manifest comes", async () => {
    const reading = await bag({ "manifest-md5.txt": undefined });
    expect(reading).toMatchObject({ incomplete: true, claims: [], findings: [{ action: "quarantine" }] });
  });

  it("needs a file in only one manifest before 1.0", async () => {
    const claims = await payloadOf({ "bagit.txt": declare("0.97"), "manifest-sha256.txt": `${SHA256} data/b\n` });
    expect(claims.map(({ path }) => path)).toEqual(["in/data/a", "in/data/b"]);
  });

  it.each([
    ["1.0", "a%0Ab%0d%20c", "a\nb\r%20c"],
    ["1.0", "a%250A", "a%0A"],
    ["0.97", "a%25b%0A", "a%25b\n"],
  ])("of version %s reads %s as %j", async (version, written, name) => {
    const claims = await payloadOf({ "bagit.txt": declare(version), "manifest-md5.txt": `${MD5} data/${written}\n` });
    expect(claims).toMatchObject([{ path: `in/data/${name}` }]);
  });

  it("also looks for a name whose percent sign its tool did not encode", async () => {
    const claims = await payloadOf({ "manifest-md5.txt": `${MD5} data/100%25\n` });
    expect(claims).toMatchObject([{ path: "in/data/100%", otherPaths: ["in/data/100%25"] }]);
  });

  const accented = `${MD5} data/é\n`;
  it.each([
    ["ISO-8859-1", Buffer.from(accented, "latin1")],
    ["UTF-8", `\ufeff${accented}`],
    ["UTF-16", Buffer.from(`\ufeff${accented}`, "utf16le")],
    ["UTF-16", Buffer.from(`\ufeff${accented}`, "utf16le").swap16()],
    ["UTF-16", Buffer.from(accented, "utf16le").swap16()],
  ])("is read in its declared encoding, case %#, %s", async (encoding, content) => {
    const claims = await payloadOf({ "bagit.txt": declare("1.0", encoding), "manifest-md5.txt": content });
    expect(claims).toMatchObject([{ path: "in/data/é" }]);
  });

  const manyLists = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`manifest-x${n}.txt`, LIST]));
  it.each([
    ["bagit.txt", "", 1, "missing"],
    ["bagit.txt", declare("2.0"), 1, '"2.0" is not one of'],
    ["bagit.txt", declare("1.0", "EBCDIC"), 2, "not known"],
    ["bagit.txt", `${declare()}Extra: 1\n`, 3, "only two lines"],
    ["manifest-md5.txt", "", undefined, "lists no files"],
    ["manifest-md5.txt", `${LIST}${MD5}\n`, 2, "not a digest followed by"],
    ["manifest-md5.txt", `${LIST}\n${LIST}`, 3, "only once"],
    ["manifest-md5.txt", `${MD5} data/../bagit.txt\n`, 1, "leaves the bag"],
    ["manifest-md5.txt", `${MD5} bagit.txt\n`, 1, "not under data/"],
    ["manifest-md5.txt", Buffer.from(LIST + accented, "latin1"), 2, "not in UTF-8"],
    ["manifest-sha256.txt", `${SHA256} data/b\n`, undefined, "every manifest lists every", "manifest-md5.txt"],
    ["manifest-MD5.txt", LIST, undefined, "the same algorithm", "manifest-md5.txt"],
    ["manifest-whirlpool.txt", LIST, undefined, '"whirlpool"'],
    ["tagmanifest-md5.txt", LIST, 1, "is payload"],
    ["fetch.txt", "data/a\n", 1, "not a URL"],
    ["fetch.txt", "https://example.org/b - data/b\n", undefined, "no manifest does"],
    ["bag-info.txt", "A: 1\nwords\n", 2, "Label: value"],
    ["bag-info.txt", "Payload-Oxum: 1.2e3\n", 1, "BYTES.FILES"],
    ["bag-info.txt", "Payload-Oxum: 1.1\npayload-oxum: 1.10\n", 2, "different value"],
    ["bag-info.txt", `A: ${"x".repeat(2 ** 20)}`, undefined, "1 MiB"],
  ])("is refused with the line and the cause, case %#, in %s", async (name, content, line, cause, file = name) => {
    const { claims, findings, incomplete } = await bag({ [name]: content });
    expect([claims, incomplete]).toEqual([[], undefined]);
    expect(findings).toMatchObject([{ code: "manifest-invalid", file: `in/${file}` }]);
    expect([findings[0].line, findings[0].message]).toEqual([line, expect.stringContaining(cause)]);
  });

  it("is refused with too many control files", async () => {
    expect((await bag(manyLists)).findings[0].message).toContain("more than 32 control files");
  });

  it("fails on each total that its payload does not meet", () => {
    const payload = { prefix: "data/", bytes: 58, files: 2 };
    expect(judgePayload("bagit.txt", payload, { bytes: 58, files: 2 })).toEqual([]);
    expect(judgePayload("bagit.txt", { prefix: "data/" }, { bytes: 1, files: 1 })).toEqual([]);
    expect(judgePayload("bagit.txt", payload, { bytes: 66, files: 2 })).toMatchObject([
      { code: "total-mismatch", action: "quarantine", expected: 58, actual: 66 },
    ]);
  });
});
