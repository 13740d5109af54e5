import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createFixedWidthReader } from "../../../shared/rows/readers/fixed-width.ts";
import { checked, faultsOf, readWith } from "./reading.ts";

const fields = [
  { name: "name", type: "string", position: { start: 1, width: 6 } },
  { name: "cents", type: "integer", position: { start: 7, width: 5 } },
];
const read = (text, more?, chunkSize?) => readWith(createFixedWidthReader, text, { fields, ...more }, chunkSize);

describe("a fixed-width file", () => {
  it("has empty cells where a line's trailing spaces were trimmed", () => {
    expect(read("ab\n\ncd    7\n").rows).toEqual([
      { name: "ab", cents: "" },
      { name: "cd", cents: "7" },
    ]);
  });

  it.each(["ab    0012", "ab      12"])("does not read %j as a smaller number", (line) => {
    expect(read(line).malformed).toEqual([{ line: 1, cause: "ends in the middle of the number in cents" }]);
  });

  it("skips the header rows that are stated", () => {
    expect(read("NAME  CENTS\nab    00012\n", { dialect: { headerRows: 1 } }).lines).toEqual([2]);
  });

  it("is not passed as one record when its line breaks are missing", () => {
    expect(read("ab    00012cd    00013\n").unreadable).toEqual([
      expect.stringContaining("line breaks may be missing"),
    ]);
  });

  it("is not read while a field has no position", () => {
    const { unreadable } = read("ab\n", { fields: [...fields, { name: "more", type: "string" }] });
    expect(unreadable).toEqual([expect.stringContaining("a position for every field")]);
  });

  it("counts characters and not bytes, wherever chunks end", () => {
    const name = fc.array(fc.constantFrom(..."aé€😀"), { maxLength: 6 });
    fc.assert(
      fc.property(fc.array(fc.tuple(name, fc.nat(99_999))), fc.integer({ min: 1, max: 30 }), (records, size) => {
        const lines = records.map(
          ([letters, cents]) => letters.join("") + " ".repeat(6 - letters.length) + String(cents).padStart(5),
        );
        expect(read(lines.join("\r\n"), {}, size).rows).toEqual(
          records.map(([letters, cents]) => ({ name: letters.join(""), cents: String(cents) })),
        );
      }),
      { seed: 5 },
    );
  });

  const text = "café  00012\r\nZoë   0001x\r\n";
  it.each([
    ["UTF-8 with a mark", Buffer.from(`\ufeff${text}`)],
    ["Windows-1252", Buffer.from(text, "latin1")],
    ["UTF-16", Buffer.from(`\ufeff${text}`, "utf16le")],
  ])("has the same cells in %s", async (_, bytes) => {
    expect(faultsOf(await checked(bytes, { format: "fixed", fields }))).toMatchObject([
      { column: "cents", samples: [{ line: 2, value: "0001x" }] },
    ]);
  });
});
