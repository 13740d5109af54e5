import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createRecordCounter } from "../../shared/table/record-counter.ts";
import { HEAD_BYTES } from "../../shared/table/table-start.ts";
import { readTable } from "./checked.ts";

const textFrom = (units, maxLength) => fc.string({ unit: fc.constantFrom(...units), maxLength });
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);

/** The head is read in one piece, so only what comes after it meets chunk borders. */
const LONG_HEADER = `${"h".repeat(HEAD_BYTES)}\n`;

describe("the delimited reader", () => {
  it("splits cells as csv-parse does, wherever chunks end", () => {
    const cell = fc.tuple(textFrom(["a", "é", "😀", " ", ",", ";", "\t", '"', "\n", "\r\n"], 6), fc.boolean());
    const table = fc.record({
      rows: fc.array(fc.array(cell, { minLength: 1, maxLength: 4 }), { maxLength: 4 }),
      delimiter: fc.constantFrom(",", ";", "\t"),
      lineEnd: fc.constantFrom("\n", "\r\n", "\r"),
      isEnded: fc.boolean(),
      encoding: fc.constantFrom(undefined, "utf-8", "utf-16le"),
    });
    const property = fc.property(table, ({ rows, delimiter, lineEnd, isEnded, encoding }) => {
      const spell = ([text, isQuoted]) =>
        isQuoted || /["\n]/.test(text) || text.includes(delimiter) ? `"${text.replaceAll('"', '""')}"` : text;
      const body = rows.map((row) => row.map(spell).join(delimiter)).join(lineEnd) + (isEnded ? lineEnd : "");
      const expected = parse(body, { delimiter, record_delimiter: lineEnd, relax_column_count: true }).filter((row) =>
        row.some((text) => text.trim() !== ""),
      );
      const encode = encoding === "utf-16le" ? utf16 : Buffer.from;
      const bytes = encode(LONG_HEADER + body);
      const everywhere = range(encode(LONG_HEADER).length, bytes.length);
      const spec = { dialect: { delimiter, headerRows: 1 }, encoding };
      const whole = readTable(bytes, spec);
      expect(whole.rows).toEqual(expected);
      for (const borders of [everywhere, ...everywhere.map((border) => [border])]) {
        expect(readTable(bytes, spec, borders)).toEqual(whole);
      }
    });
    fc.assert(property, { seed: 5, numRuns: 40 });
  });

  it("counts what the record counter counts, however odd the text", () => {
    const dialect = fc.constantFrom(
      ...[undefined, { escape: "\\" }, { escape: '"' }, { comment: "#" }, { skipInitialSpace: true }],
      ...[{ headerRows: 0 }, { headerRows: 2 }, { quote: "'", delimiter: " " }],
      ...[{}, { headerRows: 0 }, { comment: "#" }, { escape: "\\" }].map((more) => ({
        countsEmptyRows: true,
        ...more,
      })),
    );
    const seldom = fc.nat(9).map((number) => number === 5);
    const odd = textFrom([...'a1é,,;\t ""\'\\#\n\n\r\x1a'], 30);
    const property = fc.property(odd, dialect, fc.boolean(), seldom, (text, dialect, isWide, isLong) => {
      const bytes = (isWide ? utf16 : Buffer.from)(isLong ? LONG_HEADER + text : text);
      const counter = createRecordCounter({ format: "csv", dialect });
      counter.update(bytes);
      const count = counter.finish();
      const table = readTable(bytes, { dialect });
      if (isLong) expect(readTable(bytes, { dialect }, range(bytes.length - 60, bytes.length))).toEqual(table);
      if (table.unreadable[0]?.startsWith("its header")) return;
      if ("uncountable" in count) expect(table.unreadable).toEqual([count.uncountable]);
      else expect([table.rows.length + table.malformed.length, table.unreadable]).toEqual([count.records, []]);
    });
    fc.assert(property, { seed: 5, numRuns: 3000 });
  });

  const CLEAN = "id,name\n1,café €\n2,b\n";
  it.each([
    ["with a byte order mark and CRLF", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`, [2, 3]],
    ["with a sep= line", `sep=;\n${CLEAN.replaceAll(",", ";")}`, [3, 4]],
    ["with a title and empty rows", `March,\n,\n${CLEAN.replace("2,", " , \n2,")},\n\n\x1a`, [4, 6]],
    ["in Windows-1252", Buffer.from(CLEAN.replace("€", "\x80"), "latin1"), [2, 3]],
    ["in UTF-16 with tabs and a title", utf16(`Mär\n\n${CLEAN.replaceAll(",", "\t")}`), [4, 5]],
    ["in big-endian UTF-16 with no mark", Buffer.from(CLEAN, "utf16le").swap16(), [2, 3]],
  ])("reads a table %s, on the lines that an editor shows", (_, content, lines) => {
    const rows = parse(CLEAN).slice(1);
    expect(readTable(content)).toEqual({ columns: ["id", "name"], rows, lines, malformed: [], unreadable: [] });
  });

  const MANY = "1,a\n".repeat(HEAD_BYTES / 2);
  it("finds Windows-1252 whose first accent comes late", () => {
    expect(readTable(Buffer.from(`id,name\n${MANY}2,caf\xe9`, "latin1")).rows.at(-1)).toEqual(["2", "café"]);
  });

  it("names the row at which UTF-8 turns into something else", () => {
    const bytes = Buffer.concat([Buffer.from(`id,name\n0,é\n${MANY}`), Buffer.from("2,caf\xe9\n3,b\n", "latin1")]);
    const { malformed, rows } = readTable(bytes);
    expect(malformed).toEqual([{ line: HEAD_BYTES / 2 + 3, cause: expect.stringContaining("not utf-8") }]);
    expect(rows.at(-1)).toEqual(["3", "b"]);
  });

  it("reads a stated encoding, and refuses one that it does not know", () => {
    expect(readTable(Buffer.from("a\n\xe1\n", "latin1"), { encoding: "ISO_8859-7" }).rows).toEqual([["α"]]);
    expect(readTable("a\n1\n", { encoding: "ebcdic" }).unreadable).toEqual(["its encoding, ebcdic, is not known"]);
  });

  it("follows a stated escape, comment and initial space", () => {
    const dialect = { escape: "\\", comment: "#", skipInitialSpace: true };
    expect(readTable('# "note\na, b\n"x\\"y", "p,q"\n', { dialect }).rows).toEqual([['x"y', "p,q"]]);
  });

  it("does not guess at text after a closing quote", () => {
    expect(readTable('a,b\n"5" nails,1\n').malformed).toEqual([{ line: 2, cause: expect.stringMatching(/closing/) }]);
  });

  it("names columns by the schema where there is no header, and joins a header of two rows", () => {
    const fields = ["a x", "b y"].map((name) => ({ name, type: "any" }));
    const named = { columns: ["a x", "b y"], rows: [["1", "2"]] };
    expect(readTable("1,2\n", { fields, dialect: { headerRows: 0 } })).toMatchObject(named);
    expect(readTable("a,b\nx,y\n1,2\n", { fields, dialect: { headerRows: 2 } })).toMatchObject(named);
  });

  it("refuses a record that is too wide, or that never ends", () => {
    expect(readTable(`a,b\n${"1,".repeat(20_000)}\n`).malformed[0].cause).toBe("has more than 20000 cells");
    expect(readTable(`a,b\n1,"${"x".repeat(65 * 2 ** 20)}`).unreadable[0]).toMatch(/line 2 is longer than 64 MiB/);
  });

  const fieldsOf = (header) => header.split(/[,;]/).map((name) => ({ name, type: "any" }));
  it.each([
    ["Report for March 1, 2026\n", "name,mrn,w", 3],
    ["Report:,Admissions,\nRun on:,2026-03-01,\n,,\n", "name,mrn,w", 5],
    ["Report:,Admissions,\n", "größe,année,w", 3],
    ["Ward 3, east, 2026\nBeds, cots, chairs\nDay, night, all\n", "name;mrn;w", 5],
  ])("finds the header that the fields name below %j", (title, header, line) => {
    const text = `${title}${header}\n${header.replace(/[^,;]+/g, "x")}\n`;
    const table = readTable(text, { fields: fieldsOf(header) });
    expect(table).toMatchObject({ rows: [["x", "x", "x"]], lines: [line], unreadable: [] });
  });

  it.each([
    ["Report for March 1, 2026\n", "a,b", 2, 2],
    ["Report\n", "mrn", 2, 2],
    ["Ann,,x\n", "a,b,c", 2, 2],
    ["Ann,x\nBo,y\n", "a,b,c", 3, 3],
    ["x,y\n1,2\n", "a,b,c", 3, 3],
    ["Ann,1,x\n\nBo,2,y\n", "a,b,c", 4, 3],
  ])("does not skip %j, which could be data, and says how to", (above, header, line, headerRows) => {
    const text = `${above}${header}\n${header.replace(/[^,]+/g, "x")}\n`;
    const fields = fieldsOf(header);
    expect(readTable(text, { fields }).unreadable).toEqual([
      expect.stringMatching(`header is on line ${line},.*headerRows: ${headerRows}`),
    ]);
    expect(readTable(text, { fields, dialect: { headerRows } })).toMatchObject({
      columns: header.split(","),
      lines: [line + 1],
    });
  });
});
