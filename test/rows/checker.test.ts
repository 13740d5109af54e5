import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createChecker } from "../../shared/rows/checker.ts";
import { problemsOf } from "../../shared/rows/spec-problems.ts";
import { checked, checkedCells, linesOf, specOf } from "./checked.ts";

const id = { name: "id", type: "integer" };
const name = { name: "name", type: "string" };
const fields = [id, name];
const numbered = (rows) => `id,name\n${Array.from({ length: rows }, (_, row) => `${row},a\n`).join("")}`;

describe("the checker", () => {
  it("finds columns in any order and letter case, and leaves absent and extra ones to drift", () => {
    const result = checked("Extra, ID \na,1\nb,x\n", { fields });
    expect(linesOf(result)).toEqual([["type", "id", [3]]]);
    expect(result.columns.map((column) => column.name)).toEqual(["Extra", "ID"]);
  });

  it("reports short and long rows, and repeated and blank headers", () => {
    const { failures } = checked("id,name,NAME,\n1,a,b,c\n2\n3,a,b,c,d\n4,a,b,c\n", { fields });
    expect(failures.map(({ check, cause, samples }) => [check, cause, samples[0].line])).toEqual([
      ["shape", expect.stringContaining("column 3 repeats column 2"), 1],
      ["shape", expect.stringContaining("fewer cells"), 3],
      ["shape", expect.stringContaining("needs quotes"), 4],
      ["shape", expect.stringContaining("column 4 has no name"), 1],
    ]);
  });

  it.each([
    ["id,name,name\n1,a,b\n", "column 3,"],
    ["id,name,\n1,a,b\n", "column 3,"],
    ["id,ID,name,\n1,2,a,b\n", "column 2 and 1 more,"],
  ])("leaves %j unchecked, which no tolerance covers", (text, place) => {
    expect(checked(text, { fields }).unchecked).toEqual([expect.stringContaining(place)]);
  });

  it("passes over columns that have neither a name nor a value", () => {
    expect(checked("id,name,,\n1,a,,\n2,b\n", { fields })).toEqual(checked("id,name\n1,a\n2,b\n", { fields }));
  });

  it("gives each column's narrowest type, empty cells and mean", () => {
    const text = "a,b,c,d,e,f,id\n1,1,1,2024-01-01,,7,x\n2,2.5,true,,,true,y\n6,,0,2024-01-02,,true,1\n";
    expect(checked(text, { fields: [id] }).columns).toEqual([
      { name: "a", type: "integer", empty: 0, mean: 3 },
      { name: "b", type: "number", empty: 1, mean: 1.75 },
      { name: "c", type: "boolean", empty: 0 },
      { name: "d", type: "date", empty: 1 },
      { name: "e", type: "any", empty: 3 },
      { name: "f", type: "string", empty: 0 },
      { name: "id", type: "string", empty: 0 },
    ]);
  });

  it("counts a required column as empty in the records before it appears", () => {
    const checker = createChecker(specOf({ fields, primaryKey: ["name"] }));
    checker.columns(["id"]);
    checker.row({ bytes: Buffer.from("1"), starts: Int32Array.of(0), ends: Int32Array.of(1), cells: 1, line: 1 });
    checker.columns(["id", "name"]);
    expect(linesOf(checker.finish())).toEqual([["required", "name", [1]]]);
  });

  it("compares columns by value, and passes over empty cells", () => {
    const spec = {
      fields: [
        { name: "a", type: "date", format: "%d/%m/%Y" },
        { name: "b", type: "datetime" },
      ],
      comparisons: [{ name: "in-order", left: "a", operator: "<=", right: "b" }],
    };
    const text = "a,b\n2/1/2024,2024-01-02T00:00:00Z\n3/1/2024,2024-01-02T23:00:00Z\n3/1/2024,\n";
    expect(checked(text, spec).failures).toMatchObject([{ rule: "in-order", count: 1, samples: [{ line: 3 }] }]);
  });

  it("samples cells, and still takes every record for keys", () => {
    const result = checked("id,name\nx,a\ny,b\n1,c\n1,d\n,e\n,f\n", { fields, primaryKey: ["id"], sampleEvery: 2 });
    expect(result).toMatchObject({ records: 6, checkedRecords: 3 });
    expect(linesOf(result)).toEqual([
      ["type", "id", [2]],
      ["unique", "id", [5]],
      ["required", "id", [6, 7]],
    ]);
  });

  it("counts every failure, and keeps only the first", () => {
    const result = checked(numbered(5000), { fields: [{ name: "name", type: "integer" }] });
    expect([result.failures[0].count, result.failures[0].samples.length]).toEqual([5000, 10]);
    expect(parse(result.failingRows)).toHaveLength(1001);
  });

  it("writes failing rows that a spreadsheet will not run", () => {
    expect(parse(checked('id,name\n1,a\n=1+1,"@b,""c"\n', { fields }).failingRows)).toEqual([
      ["line", "causes", "id", "name"],
      ["3", "id is not an integer", "'=1+1", `'@b,"c`],
    ]);
  });

  it("does not pass a rule whose column is absent, or a schema that it cannot use", () => {
    expect(checked("name\na\n", { fields, uniqueKeys: [["id"]] }).unchecked).toEqual([expect.stringMatching(/key id/)]);
    expect(checkedCells({ constraints: { pattern: "(" } }, ["a"]).unchecked).toEqual([expect.stringMatching(/"v"/)]);
  });
});

describe("a key", () => {
  it("repeats exactly where a Set has it already", () => {
    const part = fc.string({ unit: fc.constantFrom("a", "b"), minLength: 1, maxLength: 5 });
    const property = fc.property(fc.array(fc.tuple(part, part), { maxLength: 600, size: "max" }), (rows) => {
      const spec = { fields: [{ ...id, type: "string" }, name], primaryKey: ["id", "name"] };
      const { failures } = checked(`id,name\n${rows.join("\n")}`, spec);
      expect(failures[0]?.count ?? 0).toBe(rows.length - new Set(rows.map(String)).size);
    });
    fc.assert(property, { seed: 5, numRuns: 50 });
  });

  it("goes by value, to the last digit", () => {
    const cells = ["1", "1.00000000000000000", "9007199254740992", "9007199254740993", "9007199254740993.0", "0", "-0"];
    const result = checkedCells({ type: "number", constraints: { unique: true } }, [...cells, "", ""]);
    expect(linesOf(result)).toEqual([["unique", "v", [3, 6, 8]]]);
  });

  it("is kept in one spelling, with its first line and its count", () => {
    const { keptKeys } = checked("id,name\n01,a\n2,a\n1,a\n,a\n", { fields, keptKeys: [["id"], ["id", "name"]] });
    expect(keptKeys[0]).toEqual({ values: ["1", "2"], lines: [2, 3], counts: [2, 1] });
    expect(keptKeys[1].values).toEqual(['["1","a"]', '["2","a"]']);
  });

  it("says where memory ran out, and still finds repeats of what it holds", () => {
    const limits = { uniqueBytes: 2 ** 20, keptBytes: 2 ** 20 };
    const result = checked(`${numbered(60_000)}5,a\n`, { fields, primaryKey: ["id"], keptKeys: [["id"]] }, limits);
    expect(linesOf(result)).toEqual([["unique", "id", [60_002]]]);
    expect(result.keptKeys[0].incomplete).toBe(true);
    expect(result.unchecked).toEqual([
      expect.stringMatching(/^the unique key id .* from line \d+ on, .* 1 MiB/),
      expect.stringMatching(/^the foreign key on id /),
    ]);
  });
});

describe("a spec's problems", () => {
  it.each([
    [{ fields: [{ ...id, constraints: { minimum: "low" } }] }, /"id": minimum has "low", which is not an integer/],
    [{ fields: [{ ...id, constraints: { minimum: 2, maximum: 1 } }] }, /No value lies between/],
    [{ fields: [{ ...name, constraints: { maximum: 1 } }] }, /needs a number, date or time/],
    [{ fields: [{ ...name, format: "phone" }] }, /email, uri/],
    [{ fields: [{ name: "d", type: "date", format: "DD/MM/YYYY" }] }, /as in "%d\/%m\/%Y"/],
    [{ fields: [{ name: "d", type: "date", format: "%Y-%Q" }] }, /%Q/],
    [{ fields: [id, id] }, /Two fields/],
    [{ fields, primaryKey: ["key"] }, /"key", which is not a field/],
    [{ fields, comparisons: [{ name: "c", left: "id", operator: "<", right: "name" }] }, /no common order/],
    [{ encoding: "klingon" }, /not known/],
    [{ dialect: { delimiter: "||" } }, /one ASCII character/],
  ])("name what is wrong with %j", (spec, problem) => {
    expect(problemsOf(specOf(spec))).toEqual([expect.stringMatching(problem)]);
  });
});
