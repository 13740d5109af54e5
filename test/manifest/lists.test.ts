import { describe, expect, it } from "vitest";
import { recognise } from "../../shared/manifest/recognise.ts";
import { contextOf, MD5, read, SHA256 } from "./read.ts";

const pairs = (separator) => MD5.match(/../g).join(separator);
const signed = (body) =>
  `-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA512\n\n${body}-----BEGIN PGP SIGNATURE-----\n\nAAAA\n-----END PGP SIGNATURE-----\n`;
const DONE = "CertUtil: -hashfile command completed successfully.\r\n";
const HASHDEEP = "%%%% HASHDEEP-1.0\n%%%% size,md5,filename\n## $ hashdeep\n";

describe("the names of lists and sheets", () => {
  const kindOf = (path) => recognise(path, contextOf().contract).kind;

  it.each([
    ...[
      "checksums.txt",
      "sha256sums.txt",
      "xxh128.txt",
      "hashdeep.txt",
      "SHA256SUMS.asc",
      "a.sfv",
      "a.cksum",
      "a.md5.txt",
    ],
    ...["manifest.csv", "Manifest.tsv", "manifest.xlsx", "day.manifest.csv", "hashes.csv", "run_checksums.csv"],
  ])("include %s", (path) => expect(kindOf(path)).toBe("manifest"));

  it.each(["cargo_manifest.csv", "password_hashes.csv", "key.asc", "a.csv.asc", "sums.csv", "scan.b2", "hashdeep"])(
    "leave out %s",
    (path) => expect(kindOf(path)).toBe("file"),
  );
});

describe("a list", () => {
  it.each([
    ["-z", `${MD5}  a\r\nb\0${MD5}  c\0`, [{ path: "a\r\nb" }, { path: "c" }]],
    ["openssl -c", `MD5(a)= ${pairs(":")}\n`, [{ path: "a", digests: { md5: MD5 } }]],
    ["shasum -U", `${SHA256} Ua\n`, [{ path: "Ua", otherPaths: ["a"] }]],
    ["xxhsum -H3", "XXH3_0123456789abcdef  a\n", [{ digests: { xxh3: "0123456789abcdef" } }]],
    [
      "cksum",
      "4294967295 0 a b\n255 7 c\n",
      [
        { path: "a b", size: 0 },
        { digests: { cksum: "000000ff" }, size: 7 },
      ],
    ],
    ["SFV", "; by hand\nb c.csv DDEAA107\r\n", [{ path: "b c.csv", digests: { crc32: "ddeaa107" } }]],
    ["hashdeep", `${HASHDEEP}2,${MD5},a,b\n`, [{ path: "a,b", size: 2, digests: { md5: MD5 } }]],
    ["certutil", `MD5 hash of a:\r\n${MD5}\r\n${DONE}MD5-Hash von b:\r\n${MD5}\r\n`, [{ path: "a" }, { path: "b" }]],
    ["the older certutil", `MD5 hash of file a:\r\n${pairs(" ")}\r\n${DONE}`, [{ path: "a", digests: { md5: MD5 } }]],
    ["Format-Table", `\nAlgorithm  Hash  Path\n---------  ----  ----\nMD5  ${MD5}  C:\\a  b \n`, [{ path: "a  b" }]],
    ["Format-Table, path first", `Path  Hash\n----  ----\na b   ${MD5}\n`, [{ path: "a b", digests: { md5: MD5 } }]],
    ["Format-List", `Algorithm : MD5\nHash      : ${MD5}\nPath      : C:\\lo\n            ng\n`, [{ path: "long" }]],
    ["ETags", `"${MD5}-3"  a\n`, [{ digests: {}, composite: { algorithm: "md5", digest: MD5, parts: 3 } }]],
  ])("from %s is read by its content alone", async (_, text, claims) => {
    expect((await read("sent.txt", text)).claims).toMatchObject(claims);
  });

  it.each([
    [`${SHA256} ^a\n`, 1, "bit mode"],
    [`${MD5}  a\n\0\0\0`, 2, "not a digest"],
    ["4294967296 1 a\n", 1, "below 4294967296"],
    [`${MD5}-0  a\n`, 1, "number of parts"],
    [`${HASHDEEP}2,${MD5}\n`, 4, "not a size"],
    ["%%%% HASHDEEP-1.0\n%%%% size,tiger,filename\n", 2, "tiger"],
    [`MD5 hash of a:\n${DONE}`, 1, "no digest follows"],
    ["CertUtil: -hashfile command FAILED: 0x80070002\n", 1, "could not hash"],
    [`Algorithm Hash\n--------- ----\nMD5       ${MD5}\n`, 3, "no path"],
    [`Algorithm Hash Path\n--------- ---- ----\nMD5 ${MD5} C:\\ou…\n`, 3, "width of its window"],
    [signed(`${MD5}  a\nno sense\n`), 5, "not a digest"],
    [signed(`${MD5}  a\n`).slice(0, -20), 1, "cut short"],
    [signed(`${MD5}  a\n`).repeat(2), 9, "second signed part"],
    ["-----BEGIN PGP SIGNATURE-----\n", undefined, "detached signature"],
    [`${MD5}  a\n${MD5}  /etc/b\n`, 2, "is absolute"],
    [`${MD5}  C:\\a\n${MD5}  D:\\b\n`, 2, "another drive"],
    [`${MD5}  /out/../a\n`, 1, '".."'],
  ])("is refused with the line and the cause, case %#", async (text, line, cause) => {
    const { claims, findings } = await read("sent.txt", text);
    expect([claims, findings]).toMatchObject([
      [],
      [{ code: "manifest-invalid", message: expect.stringContaining(cause) }],
    ]);
    expect(findings[0].line).toBe(line);
  });

  it("takes the algorithm from the label, else the contract, else its name, else the length", async () => {
    const algorithm = async (...given: Parameters<typeof read>) =>
      Object.keys((await read(...given)).claims[0].digests);
    const contract = { manifest: { algorithm: "blake3" } };
    expect(await algorithm("SHA256SUMS", `SHA3-256 (a) = ${SHA256}`, contract)).toEqual(["sha3-256"]);
    expect(await algorithm("SHA256SUMS", `${SHA256}  a`, contract)).toEqual(["blake3"]);
    expect(await algorithm("xxh128.txt", `${MD5}  a`)).toEqual(["xxh128"]);
    expect(await algorithm("checksums.txt", `${MD5}  a`)).toEqual(["md5"]);
  });

  it("gives an ETag the contract's part size", async () => {
    const { claims } = await read("a.bin.etag", `${MD5}-2`, { manifest: { partSize: "8MiB" } });
    expect(claims).toMatchObject([{ path: "a.bin", composite: { parts: 2, partSize: 8 * 2 ** 20 } }]);
  });

  it("counts only its signed part, and says what was not checked", async () => {
    const { claims, findings } = await read("MD5SUMS.asc", `${MD5}  added\n${signed(`- ${MD5}  a\n`)}`);
    expect(claims).toEqual([{ path: "a", digests: { md5: MD5 } }]);
    expect(findings).toMatchObject([
      { severity: "info", message: expect.stringContaining("signature was not checked") },
      { severity: "warning", line: 1, message: expect.stringContaining("outside the signed part") },
    ]);
  });
});

describe("a listed path", () => {
  it.each([
    ["MD5SUMS", [".\\sub\\a"], [["in/sub/a", "in/.\\sub\\a"]]],
    ["MD5SUMS", ["caf\u00e9"], [["in/caf\u00e9", "in/cafe\u0301"]]],
    ["MD5SUMS", ["caf\u00e9", "cafe\u0301"], [["in/caf\u00e9"], ["in/cafe\u0301"]]],
    [
      "MD5SUMS",
      ["C:\\out\\a", "c:\\out\\sub\\b"],
      [
        ["in/a", "in/out/a"],
        ["in/sub/b", "in/out/sub/b"],
      ],
    ],
    ["MD5SUMS", ["\\\\host\\share\\a"], [["in/a"]]],
    ["MD5SUMS", ["/a/b/c/d/e"], [["in/e", "in/d/e", "in/c/d/e", "in/b/c/d/e"]]],
    ["a.csv.md5", ["tmp1"], [["in/tmp1", "in/a.csv"]]],
    ["a.csv.md5", ["b", "c"], [["in/b"], ["in/c"]]],
    [
      "a.md5",
      ["-"],
      [
        ["", ".csv", ".tsv", ".txt", ".json", ".xml", ".xlsx", ".parquet", ".zip", ".csv.gz", ".tar.gz"].map(
          (end) => `in/a${end}`,
        ),
      ],
    ],
  ])("in %s, %j, has its spellings", async (name, listed, spellings) => {
    const { claims } = await read(`in/${name}`, listed.map((path) => `${MD5}  ${path}\n`).join(""));
    expect(claims.map(({ path, otherPaths = [] }) => [path, ...otherPaths])).toEqual(spellings);
  });
});
