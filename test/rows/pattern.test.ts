import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { compilePattern } from "../../shared/rows/pattern.ts";
import { checkedCells } from "./checked.ts";

function matches(automaton, text) {
  const bytes = Buffer.from(`<${text}>`);
  return automaton.matches(bytes, 1, bytes.length - 1);
}

const coinTosses = (length) => fc.sample(fc.constantFrom("a", "b"), { seed: 5, numRuns: length }).join("");

describe("a pattern", () => {
  it("matches the whole values that RegExp matches", () => {
    const atoms = String.raw`a b é 😀 . \d \w \W \s [a-c] [^a] [é-ü] \p{L} \u00e9 ^ $ \b \B`.split(" ");
    const { source } = fc.letrec((tie) => ({
      source: fc.oneof(
        { maxDepth: 4 },
        fc.constantFrom(...atoms),
        fc.tuple(tie("source"), tie("source")).map((parts) => parts.join("")),
        fc.tuple(tie("source"), tie("source")).map((parts) => parts.join("|")),
        fc.tuple(tie("source"), fc.constantFrom("*", "+", "?", "{2}", "{0,2}", "*?")).map(([a, b]) => `(${a})${b}`),
      ),
    }));
    const texts = fc.array(fc.string({ unit: fc.constantFrom(..."aab1é€😀 \n"), maxLength: 4 }), { minLength: 30 });
    const property = fc.property(source, texts, (source, texts) => {
      const pattern = compilePattern(source);
      const automaton = pattern.automaton();
      const expected = texts.map((text) => new RegExp(`^(?:${source})$`, "u").test(text));
      expect(texts.map((text) => matches(automaton, text))).toEqual(expected);
      expect(texts.map(pattern.test)).toEqual(expected);
    });
    fc.assert(property, { seed: 5, numRuns: 500 });
  });

  it("stays right when it has more states than it can remember", () => {
    const automaton = compilePattern("[ab]*a[ab]{14}").automaton();
    const texts = coinTosses(30_000).match(/.{300}/g);
    expect(texts.map((text) => matches(automaton, text))).toEqual(texts.map((text) => text.at(-15) === "a"));
  });

  it("does not hang where backtracking would", () => {
    expect(matches(compilePattern("(a+)+b").automaton(), "a".repeat(1_000_000))).toBe(false);
  });

  it("is given up, and not passed, when it takes too much work", () => {
    const result = checkedCells({ constraints: { pattern: "[ab]*a[ab]{999}" } }, [coinTosses(60_000)]);
    expect(result).toMatchObject({ failures: [], unchecked: [expect.stringContaining("the pattern of v")] });
  });

  it.each([
    ["(?=a)a", /look-ahead/],
    ["(a)\\1", /back-references/],
    ["[a-z-[aeiou]]", /subtracts/],
    ["(a", /missing closing \)/],
    ["[a-z]{1000}".repeat(30), /repeats too much/],
  ])("refuses %.20s, and says why", (source, cause) => {
    expect(() => compilePattern(source)).toThrow(cause);
  });
});
