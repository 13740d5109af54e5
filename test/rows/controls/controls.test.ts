import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseDecimal, spellDecimal } from "../../../shared/rows/controls/decimal.ts";
import { checked, faultsOf } from "../readers/reading.ts";

const fields = [
  { name: "payee", type: "string" },
  { name: "amount", type: "number" },
];
const trailer = {
  startsWith: "TRL",
  count: { at: { cell: 2 }, includesControls: false },
  totals: [{ column: "amount", at: { cell: 3 }, impliedDecimals: 2 }],
};
const spec = { fields, header: { startsWith: "HDR", totals: [] }, trailer };
const clean = "HDR,20260105,7\npayee,amount\nZoë,0.10\nTRL Ltd,0.20\nTRL,000002,30\n";
const faults = async (text, more = {}) => faultsOf(await checked(text, { ...spec, ...more }));

describe("control records", () => {
  it.each([
    ["as it is", (text) => text],
    [
      "with semicolons, CRLF and empty rows",
      (text) => `;;\n${text};;\n\n\x1a`.replaceAll(",", ";").replaceAll("\n", "\r\n"),
    ],
    ["with every cell in quotes", (text) => text.replace(/[^,\n]+/g, '"$&"')],
    ["with no last line break", (text) => text.trimEnd()],
    ["in Windows-1252", (text) => Buffer.from(text, "latin1")],
    ["in UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ])("are neither data nor the header row, in a file %s", async (_, save) => {
    const result = await checked(save(clean), spec);
    expect(faultsOf(result)).toEqual([]);
    expect([result.measurement.records, result.columns.map(({ name }) => name)]).toEqual([2, ["payee", "amount"]]);
  });

  it("frame a table with no header row", async () => {
    expect(await faults(clean.replace("payee,amount\n", ""), { dialect: { headerRows: 0 } })).toEqual([]);
  });

  it("show a lost record by count and by total", async () => {
    expect(await faults(clean.replace("Zoë,0.10\n", ""))).toMatchObject([
      { line: 4, expected: "2", actual: "1" },
      { line: 4, column: "amount", expected: "0.30", actual: "0.20" },
    ]);
  });

  it("say when the count would hold with themselves counted", async () => {
    const text = clean.replace("000002", "4");
    expect(await faults(text)).toMatchObject([{ cause: expect.stringContaining("if control records were counted") }]);
    expect(await faults(text, { trailer: { ...trailer, count: { at: { cell: 2 }, includesControls: true } } })).toEqual(
      [],
    );
  });

  it.each([
    ["payee,amount\na,1\nTRL,1,100\n", /first line is not a header record/],
    ["HDR\npayee,amount\na,1\n", /not a trailer record .* may be cut short/],
    ["HDR\npayee,amount\nTRL,0\na,1\n", /records follow a trailer record/],
    ["HDR\npayee,amount\na,1\nTRL,,100\n", /no whole number where its record count/],
    ["HDR\npayee,amount\na,1\nTRL,1\n", /no number where its total of amount/],
    ["HDR\npayee,amount\na,one\nTRL,1,0\n", /line 3 has no number to add/],
    ["HDR\npayee,sum\na,1\nTRL,1,0\n", /no such column/],
  ])("do not pass %j", async (text, cause) => {
    expect((await checked(text, spec)).controls).toMatchObject([{ cause: expect.stringMatching(cause) }]);
  });

  it("are not looked for in JSON Lines, which is then unchecked", async () => {
    expect(await faults('{"amount":1}\n', { format: "jsonl" })).toEqual([expect.stringContaining("only in delimited")]);
  });

  it("may have filler below them in a fixed-width file", async () => {
    const result = await checked(`1BANK\n600150\n600025\n9020000175\n${"9999999999\n".repeat(6)}`, {
      format: "fixed",
      fields: [{ name: "cents", type: "integer", position: { start: 2, width: 5 } }],
      header: { startsWith: "1", totals: [] },
      trailer: {
        startsWith: "9",
        count: { at: { start: 2, width: 2 }, includesControls: false },
        totals: [{ column: "cents", at: { start: 4, width: 7 }, impliedDecimals: 0 }],
      },
    });
    expect([result.records, faultsOf(result)]).toEqual([2, []]);
  });

  it("hold to the cent for any amounts and any chunks, even when cells are sampled", async () => {
    const amounts = fc.array(fc.bigInt({ min: -(10n ** 22n), max: 10n ** 22n }), { maxLength: 20 });
    await fc.assert(
      fc.asyncProperty(amounts, fc.integer({ min: 1, max: 50 }), fc.boolean(), async (cents, size, isOff) => {
        // Past the head from which a file's form is detected, chunks reach the reader as they come.
        const filler = `${"x".repeat(1000)},0\r\n`.repeat(66);
        const rows = cents.map((units) => `a,${spellDecimal({ units, scale: 2 }, 2)}\r\n`).join("");
        const total = cents.reduce((sum, units) => sum + units, isOff ? 1n : 0n);
        const text = `HDR\r\npayee,amount\r\n${filler}${rows}TRL,${cents.length + 66},${total}\r\n`;
        const { controls } = await checked(text, { ...spec, sampleEvery: 3 }, size + 30);
        expect(controls).toMatchObject(isOff ? [{ column: "amount", line: cents.length + 69 }] : []);
      }),
      { seed: 5, numRuns: 30 },
    );
  });
});

describe("a control total", () => {
  const read = (text, notation = {}, implied = 0) => {
    const value = parseDecimal(text, notation, implied);
    return value && spellDecimal(value, value.scale);
  };

  it.each([
    ["-15.50", "-15.50"],
    ["15.50-", "-15.50"],
    ["(15.50)", "-15.50"],
    ["0001550+", "15.50"],
    ["-   1550", "-15.50"],
    ["5", "0.05"],
  ])("reads %s as %s with two implied decimals", (text, value) => expect(read(text, {}, 2)).toBe(value));

  it("follows its field's notation", () => {
    expect(read("1.234,5", { decimalChar: ",", groupChar: "." })).toBe("1234.5");
    expect(read("($1,200.50)", { groupChar: ",", bareNumber: false })).toBe("-1200.50");
    expect(read("1.5E3")).toBe("1500");
    expect(read("1.234", { decimalChar: "," })).toBeUndefined();
  });

  it.each(["", "-", ".", "-1-", "(-1)", "1,5", "12}", "NaN"])("is not %j", (text) =>
    expect(read(text)).toBeUndefined(),
  );
});
