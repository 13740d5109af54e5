import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createRecordCounter } from "../../shared/table/record-counter.ts";
import { finishRowScan, NONE, scanRows, startRowScan } from "../../shared/table/row-scan.ts";

const SEEDED = { seed: 20260301, numRuns: 500 };

function count(content, format = "csv", dialect = undefined, chunkBytes = 1 << 20) {
  const bytes = Buffer.from(content);
  const counter = createRecordCounter({ format, dialect });
  for (let at = 0; at < bytes.length; at += chunkBytes) counter.update(bytes.subarray(at, at + chunkBytes));
  return counter.finish();
}

const utf16 = (text) => Buffer.from(text, "utf16le");

function rowsByLibrary(text, options) {
  const rows = parse(text, { record_delimiter: ["\r\n", "\n", "\r"], relax_column_count: true, ...options });
  return rows.filter((cells) => cells.some((cell) => cell.trim() !== "")).length;
}

const cell = fc.string({ unit: fc.constantFrom(...'ab1é",;|\t \r\n'), maxLength: 5 });
const table = fc
  .record({
    delimiter: fc.constantFrom(",", ";", "\t", "|"),
    lineEnd: fc.constantFrom("\n", "\r\n", "\r"),
    quoteAll: fc.boolean(),
    endsInBreak: fc.boolean(),
    rows: fc.array(fc.tuple(cell, cell, cell), { maxLength: 8 }),
  })
  .map(({ delimiter, lineEnd, quoteAll, endsInBreak, rows }) => {
    const written = (text) =>
      quoteAll || /^"|[\r\n]/.test(text) || text.includes(delimiter) ? `"${text.replaceAll('"', '""')}"` : text;
    const lines = [["id", "name", "note"], ...rows].map((cells) => cells.map(written).join(delimiter));
    return { delimiter, text: lines.join(lineEnd) + (endsInBreak ? lineEnd : "") };
  });

describe("counting a delimited table", () => {
  it("finds the delimiter and agrees with csv-parse", () => {
    const agrees = ({ text, delimiter }) => {
      expect(count(text)).toEqual({ records: rowsByLibrary(text, { delimiter, relax_quotes: true }) - 1 });
    };
    fc.assert(fc.property(table, agrees), SEEDED);
  });

  it("agrees with csv-parse wherever a chunk ends", () => {
    const agrees = ({ text, delimiter }) => {
      const bytes = Buffer.from(text);
      const syntax = { delimiter: delimiter.charCodeAt(0), quote: 0x22, escape: NONE, comment: NONE };
      const records = rowsByLibrary(text, { delimiter, relax_quotes: true });
      for (let cut = 0; cut <= bytes.length; cut++) {
        const scan = startRowScan({ ...syntax, skipInitialSpace: false }, 0, 1);
        scanRows(scan, bytes.subarray(0, cut));
        scanRows(scan, bytes.subarray(cut));
        expect([finishRowScan(scan), scan.line]).toEqual([{ records }, text.split(/\r\n?|\n/).length]);
      }
    };
    fc.assert(fc.property(table, agrees), { ...SEEDED, numRuns: 150 });
  });

  it.each([
    ["no last line break", "id,name\n1,Ana\n2,Bo"],
    ["quoted line breaks", 'id,name\n1,"A\r\n""n""\na"\n2,"Bo"\n'],
    ["a quote inside a cell", 'id,name\n1,5" nail\n2,Bo\n'],
    ["text after a closing quote", 'id,name\n1,"Big" Ana\n2,Bo\n'],
    ["empty rows of every kind", '\nid,name\n,\n1,Ana\n \t\n"",""\n2,Bo\n,,,\n\x1a'],
    ["doubled carriage returns", "id,name\r\r\n1,Ana\r\r\n2,Bo\r\r\n"],
    ["decimal commas", "id;price\n1;1,5\n2;2,5\n;\n"],
    ["a sep= line", 'sep=^\r\nid^name\r\n1^"A\nna"\r\n2^Bo\r\n^\r\n'],
    ["a byte order mark before a quote", '\ufeff"i\nd",name\n1,Ana\n2,Bo\n'],
    ["UTF-16LE", utf16("\ufeffid\tname\r\n1\tĊ∢\r\n2\t上\r\n")],
    ["UTF-16BE", utf16("\ufeffid,name\n1,Ana\n2,Bo\n").swap16()],
    ["UTF-16 with no mark", utf16("id,name\n1,Ana\n2,Bo\n")],
    ["Windows-1252", Buffer.from("id,name\n1,N\xfa\xf1ez\n2,\x80\n", "latin1")],
    ["a title", "Results\nid,name\n1,Ana\n2,Bo\n"],
    ["a padded title", "Results;;\n;;\nid;name;age\n1;Ana;3\n2;Bo;4\n"],
    ["a title with a comma", "Results, March\n\nid,name,age\n1,Ana,3\n2,Bo,4\n"],
    ["more title than table", "Results\nLab 4\nMarch\nFinal\n\nid,name\n1,Ana\n2,Bo\n"],
    ["a title above years", "Output\ncountry,2025,2026\nFR,1,2\nDE,3,4\n"],
    ["a title above one column", "Results\n\nid\n1\n2\n"],
    ["an unnamed first column", ",name\na,Ana\nb,Bo\n"],
    ["an unnamed last column", "name,\nAna,3\nBo,4\n"],
    ["a header shorter than its rows", "name,age\na,Ana,x\nb,Bo,y\n"],
    ["one column with a comma in it", "name\nAna\nBo, Jr\n"],
    ["one column with an empty row", "name\n\nAna\nBo\n"],
  ])("finds two records despite %s", (_, content) => {
    expect(count(content)).toEqual({ records: 2 });
  });

  it.each(["", "\n", "id,name", "Results\n\nid,name\n"])("finds none in %j", (content) => {
    expect(count(content)).toEqual({ records: 0 });
  });

  it.each([
    [{ headerRows: 0 }, "1,Ana\n2,Bo\n"],
    [{ headerRows: 2 }, "id,mass\n-,kg\n1,3\n2,4\n"],
    [{ quote: "'" }, "id,name\n1,'A\nna'\n2,\"Bo\n"],
    [{ escape: "\\" }, 'id,name\n1,"A\\"\nna"\n2,B\\\no\n'],
    [{ comment: "#" }, '# "top\nid,name\n1,#Ana\n# note\n2,Bo\n'],
    [{ skipInitialSpace: true }, 'id, name\n1, "A\nna"\n2, Bo\n'],
    [{ delimiter: "\x01" }, "id\x01name\n1\x01Ana\n\x01\n2\x01Bo\n"],
  ])("honours the dialect %j", (dialect, content) => {
    expect(count(content, "csv", dialect)).toEqual({ records: 2 });
  });

  it.each([7, 4097, 65_536])("counts a long UTF-16 table in chunks of %i bytes", (chunkBytes) => {
    const content = utf16(`\ufeffTitle\r\nid;name\r\n${'1;"a\r\nb"\r\n;\r\n'.repeat(9000)}`);
    expect(count(content, "csv", undefined, chunkBytes)).toEqual({ records: 9000 });
  });
});

describe("counting JSON Lines", () => {
  it.each([
    '{"a":1}\n\n \n{"a":"\\""}',
    '\ufeff{"a":1}\r\n{"a":\r2}\r\n',
    '{"a":1}\r{"a":2}\r',
    utf16("\ufeff{}\n{}\n"),
  ])("finds two records in %j, whether or not the name says what it is", (content) => {
    expect([count(content, "jsonl"), count(content, "unnamed")]).toEqual([{ records: 2 }, { records: 2 }]);
  });

  it("counts across chunks", () => {
    expect(count('{"a":1}\n \n'.repeat(9000), "jsonl", undefined, 3)).toEqual({ records: 9000 });
  });
});

describe("what cannot be counted", () => {
  const noise = createHash("shake256", { outputLength: 2000 }).digest();

  it.each([
    ["csv", 'Title\r\nid,name\r\n1,Ana\r\n2,"Bo\r\n3,Cy\r\n', "line 4 is never closed"],
    ["csv", 'id,name\n1,"Ana\n2,"Bo"\n3,"Cy\n4,"Di"\n', "line 2 is never closed"],
    ["csv", gzipSync("id\n1\n"), "gzip"],
    ["csv", utf16("\ufeffid\n1\n").subarray(0, -1), "UTF-16"],
    ["unnamed", "PAR1\x15\x04", "Parquet"],
    ["unnamed", noise, "binary"],
    ["unnamed", '[{"a":1},{"a":2}]', "one JSON document"],
    ["unnamed", '{\n"a": 1\n}', "one JSON document"],
    ["jsonl", '[\n{"a":1},\n{"a":2}\n]', "one JSON document"],
    ["unnamed", "<?xml version='1.0'?>\n<a/>\n", "XML"],
  ])("case %#, a %s file, says why", (format, content, cause) => {
    expect(count(content, format)).toEqual({ uncountable: expect.stringContaining(cause) });
  });

  it("includes a table whose delimiter is several characters", () => {
    expect(count("a||b\n1||2\n", "csv", { delimiter: "||" })).toHaveProperty("uncountable");
  });
});
