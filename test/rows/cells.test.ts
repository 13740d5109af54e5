import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ByteSet } from "../../shared/rows/cells/byte-set.ts";
import { readNumber } from "../../shared/rows/cells/numbers.ts";
import { ISO, spellTime } from "../../shared/rows/cells/times.ts";
import { readText } from "../../shared/rows/cells/value.ts";
import { checkedCells } from "./checked.ts";

const checksBroken = (field, cell, more) => checkedCells(field, [cell], more).failures.map(({ check }) => check);

describe("a cell", () => {
  it.each([
    [{ type: "integer" }, ["0", "-7", "+7", "007", " 12\t", "9".repeat(40), "  "], ["1.0", "1e3", "-", "1 2", "٣"]],
    [{ type: "number" }, ["1.", ".5", "-2.00E-02", "NaN", "-INF"], [".", "1,5", "1.2.3", "0x10", "1e", "Infinity"]],
    [{ type: "number", decimalChar: ",", groupChar: "." }, ["1,5", "1.234,5", "1.234"], ["1.5", "1,2,3", "0.123"]],
    [{ type: "number", groupChar: "," }, ["1,234.5", "12,34,567"], ["1,5", "1,2345", ",123"]],
    [{ type: "number", bareNumber: false }, ["95%", "$4.00 ", "EUR 3"], ["%", "1 to 2"]],
    [{ type: "boolean" }, ["true", "TRUE", "False", "0"], ["yes", "2"]],
    [{ type: "boolean", trueValues: ["Y"], falseValues: ["N"] }, ["Y", "N"], ["true"]],
    [{ type: "date" }, ["2024-02-29", "2000-02-29"], ["1900-02-29", "2024-04-31", "2024-1-01", "20x4-01-01"]],
    [{ type: "date", format: "%d/%m/%Y" }, ["3/4/2026", "31/12/2026"], ["12/31/2026", "3/4/26", "3/4/2026x"]],
    [{ type: "date", format: "%Y%j" }, ["2024366"], ["2023366", "2023000"]],
    [
      { type: "date", format: "any" },
      ["13/04/2026", "4 MAR 2026", "March 4, 2026", "2026-03-04 00:00"],
      ["03/04/2026"],
    ],
    [{ type: "time" }, ["23:59:59", "01:02:03.5Z"], ["24:00:00", "1:02:03", "01:0x:03", "01:02:03."]],
    [{ type: "time", format: "%I:%M %p" }, ["12:00 am", "1:05 PM"], ["13:00 PM"]],
    [{ type: "datetime" }, ["2024-03-01T05:00:00Z", "2024-03-01 05:00:00+01"], ["2024-03-01", "2024-03-01T05:00:00+1"]],
    [{ type: "year" }, ["2024"], ["24", "2x24"]],
    [{ type: "yearmonth" }, ["2024-12"], ["2024-13"]],
    [{ type: "duration" }, ["P1Y2M", "PT0.5S"], ["P", "P1DT", "1D"]],
    [{ type: "object" }, ['{"a":1}'], ["[]", "null", "{"]],
    [{ type: "array" }, ["[1]"], ["{}"]],
    [{ type: "geopoint" }, ["170.5, -45"], ["45, 170", "1,"]],
    [{ type: "geojson" }, ['{"type":"Point","coordinates":[1,2]}'], ['{"type":"Point"}']],
    [{ format: "email" }, ["é@example.org"], ["a@b", "a b@example.org"]],
    [{ format: "uuid" }, ["123E4567-e89b-12d3-a456-426614174000"], ["123e4567"]],
    [{ format: "uri" }, ["urn:a:b"], ["example.org"]],
    [{ format: "binary" }, ["YQ=="], ["YQ="]],
  ])("is held to %j", (field, good, bad) => {
    expect(good.filter((cell) => checksBroken(field, cell).length > 0)).toEqual([]);
    expect(bad.filter((cell) => checksBroken(field, cell).join() !== "type")).toEqual([]);
  });

  it.each([
    ["required", "string", { required: true }, ["NA"], ["", " "]],
    ["enum", "number", { enum: ["4E4", 1] }, ["40000", "1.0"], ["2"]],
    ["enum", "string", { enum: ["a", 1] }, ["a", "1"], ["A", "a "]],
    ["length", "string", { minLength: 2, maxLength: 2 }, ["é😀"], ["é", "abc"]],
    ["length", "array", { maxLength: 1 }, ["[1234]"], ["[1,2]"]],
    [
      "range",
      "number",
      { minimum: 0, exclusiveMaximum: 0.3 },
      ["-0", "0.29999999999999999999"],
      ["0.30", "NaN", "-1e-999"],
    ],
    ["range", "integer", { maximum: "9007199254740992" }, ["9007199254740992"], ["9007199254740993"]],
    [
      "range",
      "datetime",
      { maximum: "2024-01-01T00:00:00Z" },
      ["2024-01-01T01:00:00+01:00"],
      ["2024-01-01T00:00:00.000000001Z"],
    ],
  ])("breaks %s as a %s under %j", (check, type, constraints, good, bad) => {
    expect(good.flatMap((cell) => checksBroken({ type, constraints }, cell))).toEqual([]);
    expect(bad.flatMap((cell) => checksBroken({ type, constraints }, cell))).toEqual(bad.map(() => check));
  });

  it("is missing by its field's list, before the table's", () => {
    const spec = { missingValues: ["NA"] };
    expect(checksBroken({ type: "integer" }, "NA", spec)).toEqual([]);
    expect(checksBroken({ type: "integer" }, "", spec)).toEqual(["type"]);
    expect(checksBroken({ type: "integer", missingValues: ["-"] }, "NA", spec)).toEqual(["type"]);
  });

  it("keeps its sign when a currency is dropped", () => {
    const cells = ["-$5", "$-5", "($5)", "5-"];
    expect(checkedCells({ type: "number", bareNumber: false }, cells).columns[0].mean).toBe(-5);
  });

  it("is read in the stated order of day and month", () => {
    const read = (dateOrder) =>
      checkedCells({ type: "date", format: "any" }, ["03/04/2026"], { dateOrder, keptKeys: [["v"]] }).keptKeys[0]
        .values;
    expect([read("dmy"), read("mdy")]).toEqual([["2026-04-03"], ["2026-03-04"]]);
  });

  it.each([
    [{ type: "number" }, "17,25", 'decimalChar: ","'],
    [{ type: "number" }, "1,234", 'groupChar: ","'],
    [{ type: "number" }, "1.234,50", 'groupChar: "."'],
    [{ type: "number" }, "$17", "bareNumber: false"],
    [{ type: "number" }, "#REF!", "spreadsheet's error"],
    [{ type: "integer" }, "17.0", "type: number"],
    [{ type: "integer" }, "1.23E+11", "rounded"],
    [{ type: "integer" }, "NULL", "missingValues"],
    [{ type: "boolean" }, "WAHR", "trueValues"],
    [{ type: "date" }, "29.02.2024", 'format: "%d.%m.%Y"'],
    [{ type: "date" }, "3/4/2026", '"%d/%m/%Y" or "%m/%d/%Y"'],
    [{ type: "date" }, "45351", "day number"],
    [{ type: "date", format: "any" }, "03/04/2026", "dateOrder"],
    [{ type: "datetime" }, "2/29/2024 17:05", '"%m/%d/%Y %H:%M"'],
    [{ constraints: { pattern: "[A-Z]+" } }, " QX ", "spaces around it"],
    [{ constraints: { pattern: "\\d{5}" } }, "2134", "leading zeros"],
    [{ constraints: { enum: ["final"] } }, "FINAL", "letter case"],
  ])("under %j that is saved as %j has a cause that names %s, and not the value", (field, cell, advice) => {
    const [{ cause }] = checkedCells(field, [cell]).failures;
    expect(cause).toContain(advice);
    expect(cause).not.toContain(cell.trim());
  });
});

describe("reading from bytes", () => {
  it("gives the number that Number gives", () => {
    const decimal = fc.stringMatching(/^-?\d{1,18}(\.\d{1,18})?$/);
    const property = fc.property(decimal, (text) => readText(readNumber, text).number === Number(text));
    fc.assert(property, { seed: 5, numRuns: 2000 });
  });

  it("gives the instant that Date gives, and spells it back", () => {
    const date = fc.date({ min: new Date("0001-01-01"), max: new Date("9999-12-31"), noInvalidDate: true });
    const property = fc.property(date, (date) => {
      const value = readText(ISO.datetime, date.toISOString());
      expect(Math.round(value.number * 1000) - date.getTime()).toBe(0);
      expect(new Date(spellTime("datetime", value))).toEqual(date);
    });
    fc.assert(property, { seed: 5, numRuns: 1000 });
  });

  it("finds the texts that a Set finds", () => {
    const text = fc.string({ unit: fc.constantFrom("a", "b", "é"), maxLength: 4 });
    const property = fc.property(fc.array(text, { maxLength: 30 }), text, (members, wanted) => {
      const bytes = Buffer.from(`<${wanted}>`);
      return new ByteSet(members).has(bytes, 1, bytes.length - 1) === members.includes(wanted);
    });
    fc.assert(property, { seed: 5, numRuns: 2000 });
  });
});

describe("a required cell that is listed in missingValues", () => {
  it.each(["integer", "string"])("gets no hint in a field of type %s", (type) => {
    const { failures } = checkedCells({ type, constraints: { required: true } }, ["NA"], { missingValues: ["NA"] });
    expect(failures.map(({ cause }) => cause)).toEqual(["is empty, and is required"]);
  });
});
