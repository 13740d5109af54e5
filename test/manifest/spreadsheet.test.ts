import { describe, expect, it } from "vitest";
import { MD5, read, SHA256 } from "./read.ts";
import { sheetXml, workbook } from "./workbook.ts";

const CLAIM = { path: "a.csv", digests: { md5: MD5 }, size: 1024 };
const HEADER = ["File", "MD5", "Size"];

describe("a spreadsheet manifest", () => {
  it.each([
    `File Name,MD5 Checksum,Size (bytes)\na.csv,${MD5},"1,024"\n`,
    `sep=;\nDelivery 14, March;;\n;;\nDATEI;Prüfsumme;Größe\na.csv;${MD5};1.024\n;;\nSumme;;1.024\n`,
    `path\t\thash\tbytes\n a.csv \t\t${MD5}\t1 024\n\t\t\t1024\n# Made by the export job\n`,
    `file, md5, size\n"a.csv", ="${MD5}", 1024.0\nfile,md5,size\n`,
    `#TYPE FileHash\n"Algorithm","Hash","Path","Length"\n"MD5","${MD5}","C:\\a.csv","1024"\n`,
    `Name|Path|ETag|Size\na.csv|.|${MD5}|1.024E+03\n`,
    workbook([["Read me"]], [["Delivery 14"], [], HEADER, ["a.csv", MD5, 1024], ["Total", "", 1024]]),
  ])("gives the same claim however it was saved, case %#", async (content) => {
    const { claims, findings } = await read("sent", content);
    expect(claims).toEqual([CLAIM]);
    expect(findings.filter(({ severity }) => severity !== "info")).toEqual([]);
  });

  it.each([
    [`a.csv,${MD5}\n`, { path: "a.csv", digests: { md5: MD5 } }],
    [`file,md5\ntotal,${MD5}\n`, { path: "total" }],
    [
      `folder,file,rows,Source System\nsub,a,2,LIS\n`,
      { path: "sub/a", records: 2, metadata: { source_system: "LIS" } },
    ],
    [`url,md5\nhttps://example.org/a%20b?v=1,${MD5}\n`, { path: "a b", sourceUrl: "https://example.org/a%20b?v=1" }],
    [`key,etag\na,"""${MD5}-2"""\n`, { composite: { algorithm: "md5", parts: 2 } }],
    [`key,etag,sha256\na,${MD5},${SHA256}\n`, { digests: { sha256: SHA256 }, metadata: { etag: MD5 } }],
  ])("reads %j", async (text, claim) => expect((await read("manifest.csv", text)).claims).toMatchObject([claim]));

  it("takes the contract's headings over its own guesses", async () => {
    const contract = { manifest: { columns: { path: "Ref", digest: "Seal", records: "Size" } } };
    const { claims } = await read("sent.csv", `ref,name,seal,size\na,Ana,${MD5},3\n`, contract);
    expect(claims).toEqual([{ path: "a", digests: { md5: MD5 }, records: 3, metadata: { name: "Ana" } }]);
    const { findings } = await read("manifest.csv", `file,md5\na,${MD5}\n`, contract);
    expect(findings[0].message).toContain('"Ref", "Seal", "Size"');
  });

  it("says that rounded sizes were not checked", async () => {
    const { claims, findings } = await read("manifest.csv", `file,md5,size\na,${MD5},1.2 MB\n`);
    expect(claims).toEqual([{ path: "a", digests: { md5: MD5 } }]);
    expect(findings).toMatchObject([{ code: "manifest-note", message: expect.stringContaining("rounded") }]);
  });

  it.each([
    [`file,md5,size\n\na,${MD5},1.2E+11\n`, 3, "rounded by a spreadsheet"],
    [`file,md5,size\na,${MD5},1.000\n`, 2, "decimals or thousands"],
    [`file,md5,size\na,${MD5},1.5\n`, 2, "not a whole number"],
    [`file,md5,size\na,${MD5},1,024\n`, 2, "more cells than the header"],
    ["file,md5\na,1.23457E+31\n", 2, "took for a number"],
    [`file,md5,note\na,${MD5},"two\nlines"\n,${MD5},\n`, 4, "no file name"],
    [`file,size,md5\na,1,${MD5}\nb.csv,2`, 3, "cut short"],
    [`file,md5,size\na,${MD5},1\nTotal,,3\n`, 3, "add up to 1"],
    [`file,md5\n"a,${MD5}\n`, 2, "never closed"],
    [`file,md5,note\na,${MD5},"x\nb,${MD5},y"\n`, 2, "runs over"],
    [`a,${MD5}\nfile,md5\nb,${MD5}\n`, 1, "above the header"],
    [`file,File,md5\na,b,${MD5}\n`, 1, "mean the same"],
    [`file,md4\na,${MD5}\n`, 2, '"md4" is not one of'],
    [`a,${MD5},3\n`, undefined, "manifest.columns"],
    [workbook([HEADER, [], ["a", MD5, -1]]), 3, "not a whole number"],
    [
      workbook(`${sheetXml([HEADER])}<row r="2"><c r="A2"><v>1</v></c><c r="B2" t="e"><v>#REF!</v></c></row>`),
      2,
      "MD5",
    ],
    [workbook([HEADER], [HEADER]), undefined, "2 of its sheets"],
    [workbook('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'), undefined, "10,000,000 cells"],
    [workbook(" ".repeat(65 * 2 ** 20)), undefined, "unpacks to more than 64 MiB"],
    [workbook([HEADER]).subarray(0, 200), undefined, "no Excel workbook"],
    [Buffer.from("d0cf11e0a1b11ae1", "hex"), undefined, ".xls"],
  ])("is refused with the line and the cause, case %#", async (content, line, cause) => {
    const { claims, findings } = await read("manifest.csv", content);
    expect([claims, findings]).toMatchObject([
      [],
      [{ code: "manifest-invalid", message: expect.stringContaining(cause) }],
    ]);
    expect(findings[0].line).toBe(line);
  });
});
