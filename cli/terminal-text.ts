/** What a terminal would obey, hide or use to reorder a line. */
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

function unicodeEscape(character: string): string {
  return character
    .split("")
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .join("");
}

/** Text from outside, on one line, with each invisible character spelt as it would be in JSON. */
export function printable(text: string): string {
  return text.replace(INVISIBLE, (character) => SHORT_ESCAPES[character] ?? unicodeEscape(character));
}

/** JSON that is safe to show, and that parses to the same value. */
export function printableJson(value: unknown): string {
  // Line feeds inside strings are escaped already, so those that remain are layout.
  return JSON.stringify(value, null, 2).replace(INVISIBLE, (character) =>
    character === "\n" ? character : unicodeEscape(character),
  );
}
