import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createJsonLinesReader } from "../../../shared/rows/readers/json-lines.ts";
import { checked, faultsOf, readWith } from "./reading.ts";

const read = (text, spec?, chunkSize?) => readWith(createJsonLinesReader, text, spec, chunkSize);
const SEEDED = { seed: 5, numRuns: 300 };

describe("JSON Lines", () => {
  it("keeps every digit of a number, and undoes escapes", () => {
    const line = String.raw`{"id":9007199254740993,"sum":0.10000000000000000001,"n\u006fte":"caf\u00e9\n","more":{"a":["}"]}}`;
    expect(read(line).rows).toEqual([
      { id: "9007199254740993", sum: "0.10000000000000000001", note: "café\n", more: '{"a":["}"]}' },
    ]);
  });

  it("takes keys in any order and letter case, and a key that only later records have", () => {
    const { columns, rows } = read('{"id":1,"Name":"a"}\n{"NAME":null,"ID":2}\n{"ward":7}\n');
    expect(columns).toEqual(["id", "Name", "ward"]);
    expect(rows).toEqual([{ id: "1", Name: "a" }, { id: "2" }, { ward: "7" }]);
  });

  it("names each line that is not one object, and goes on", () => {
    const { malformed, lines } = read('[1]\r\n\r\n{"a":1}{"a":2}\r\n{"a":1,"A":2}\r\n{"a":3}\r\n{"a":');
    expect(lines).toEqual([5]);
    expect(malformed).toEqual([
      { line: 1, cause: "is JSON, but not an object" },
      { line: 3, cause: "is not one valid JSON object: it has several objects" },
      { line: 4, cause: "has the same key twice" },
      { line: 6, cause: "is not one valid JSON object: it stops before the object ends" },
    ]);
  });

  it.each([
    ['{"a":NaN}', "NaN or Infinity"],
    ['{"a":1,}', "trailing comma"],
    ['{"a":1},', "trailing comma"],
    ["{'a': 1}", "single quotes"],
    ["// exported today", "comment"],
    ["```jsonl", "code fence"],
  ])("says what is wrong with %s", (line, cause) => {
    expect(read(line).malformed).toEqual([{ line: 1, cause: expect.stringContaining(cause) }]);
  });

  it("does not read past bytes that its encoding has no letter for", () => {
    expect(read(Buffer.from('{"a":"café"}', "latin1")).malformed).toMatchObject([
      { cause: expect.stringContaining("encoding") },
    ]);
  });

  it("stops where the keys have no end", () => {
    const text = Array.from({ length: 5000 }, (_, index) => `{"k${index}":1}\n`).join("");
    const reader = createJsonLinesReader(
      { fields: [] },
      { columns() {}, row() {}, unreadable: (cause) => causes.push(cause) },
    );
    const causes = [];
    reader.update(Buffer.from(text));
    expect(causes).toEqual(["by line 4097 its records have more than 4096 different keys"]);
  });

  it("gives back any records, wherever chunks end and however lines do", () => {
    const value = fc.oneof(
      fc.string({ unit: "grapheme" }),
      fc.integer(),
      fc.boolean(),
      fc.array(fc.jsonValue({ maxDepth: 2 })),
    );
    const records = fc.array(fc.dictionary(fc.constantFrom("a", "é", 'q"'), value));
    const textOf = (cell) => (typeof cell === "string" ? cell : JSON.stringify(cell));
    fc.assert(
      fc.property(records, fc.constantFrom("\n", "\r\n", "\r"), fc.integer({ min: 1, max: 40 }), (all, end, size) => {
        const { rows, lines } = read(all.map((record) => JSON.stringify(record)).join(end), {}, size);
        expect(rows).toEqual(
          all.map((record) => Object.fromEntries(Object.entries(record).map(([key, cell]) => [key, textOf(cell)]))),
        );
        expect(lines).toEqual(all.map((_, index) => index + 1));
      }),
      SEEDED,
    );
  });

  it("accepts exactly the lines that JSON.parse does", () => {
    const line = String.raw`{"aaa": -10.5e+3, "bbbbbb":[true,{"c":"]"}],"d":"x\n\u00e9","e":null,"f":false,"g":0}`;
    const edit = fc.tuple(fc.nat(line.length), fc.nat(2), fc.constantFrom("", ...'{}[]",:\\0.-eE t\t'));
    const parses = (text) => {
      try {
        return JSON.parse(text).constructor === Object;
      } catch {
        return false;
      }
    };
    fc.assert(
      fc.property(edit, ([at, removed, added]) => {
        const text = line.slice(0, at) + added + line.slice(at + removed);
        expect(read(text).malformed.some(({ cause }) => cause.includes("JSON"))).toBe(!parses(text));
      }),
      { ...SEEDED, numRuns: 3000 },
    );
  });
});

describe("JSON Lines under a schema", () => {
  const fields = [
    { name: "id", type: "integer", constraints: { required: true } },
    { name: "price", type: "number", decimalChar: "," },
    { name: "done", type: "boolean", trueValues: ["Y"], falseValues: ["N"] },
  ];
  const check = (text) => checked(text, { format: "jsonl", fields });

  it("takes a value in its JSON type, or as a string that the field can read", async () => {
    const result = await check('{"id":1.0,"price":1.5,"done":true}\n{"id":"2","price":"1,5","done":"N"}\n');
    expect([result.records, faultsOf(result)]).toEqual([2, []]);
  });

  it("fails a fraction in an integer field", async () => {
    expect((await check('{"id":1.5}')).failures).toMatchObject([{ check: "type", column: "id" }]);
  });

  it("fails a required key that is left out, before or after the first record that has it", async () => {
    const { failures } = await check('{"done":true}\n{"id":1}\n{"id":null}\n{}\n');
    expect(failures).toMatchObject([{ check: "required", column: "id", count: 3 }]);
  });

  it("says so when the file is one JSON document", async () => {
    expect((await check('[\n{"id":1}\n]')).unchecked).toEqual([expect.stringContaining("one JSON document")]);
  });
});
