import fc from "fast-check";
import picocolors from "picocolors";
import { describe, expect, it } from "vitest";
import { findingLines } from "../../cli/findings-text.ts";
import { printable, printableJson } from "../../cli/terminal-text.ts";
import { failure } from "../../shared/rules/finding.ts";

describe("text for a terminal", () => {
  it.each([
    ["a\u001b[2J", "a\\u001b[2J"],
    ["a\u009b2J\u007f", "a\\u009b2J\\u007f"],
    ["a\r\n\tb", "a\\r\\n\\tb"],
    ["\u202evsc.exe\u2066\u061c", "\\u202evsc.exe\\u2066\\u061c"],
    ["\ufeffa\u200b\u00ad\u2028\u3164", "\\ufeffa\\u200b\\u00ad\\u2028\\u3164"],
    ["\u{e0041}\ud800", "\\udb40\\udc41\\ud800"],
  ])("shows the invisible characters of case %#", (text, shown) => {
    expect(printable(text)).toBe(shown);
  });

  it("leaves ordinary text in any script alone", () => {
    const text = "re\u0301sultats 検査 תוצאות 🧪 100% a+b\\c.csv";
    expect(printable(text)).toBe(text);
  });

  it("writes JSON that hides nothing and parses to the same value", () => {
    const texts = fc.string({
      unit: fc.oneof(fc.constantFrom(..."\n\\\u009b\u202e\u{e0041}"), fc.string({ unit: "binary" })),
    });
    fc.assert(
      fc.property(texts, (text) => {
        const json = printableJson({ [text]: [text] });
        expect(JSON.parse(json)).toEqual({ [text]: [text] });
        expect(json.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}]/u);
      }),
      { seed: 1 },
    );
  });

  it("lays a finding out with its place, values and next step", () => {
    const finding = failure("size-mismatch", {
      file: "a\u202e.csv",
      line: 3,
      expected: 12,
      actual: 0,
      message: "a\u202e.csv is empty.",
      nextStep: "Send it again.",
    });
    expect(findingLines(finding, picocolors.createColors(false))).toEqual([
      "error size-mismatch a\\u202e.csv:3",
      "  a\\u202e.csv is empty.",
      "  expected  12",
      "  actual    0",
      "  next      Send it again.",
    ]);
  });
});
