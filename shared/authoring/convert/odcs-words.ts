import type { Contract } from "../../contract/contract.ts";
import type { FieldType } from "../../rows/table-spec.ts";

// How ODCS says what a contract says. Import and export read the same tables, each its own way.

export const LOGICAL_TYPES = new Map<FieldType, string>([
  ["string", "string"],
  ["integer", "integer"],
  ["number", "number"],
  ["boolean", "boolean"],
  ["date", "date"],
  ["time", "time"],
  ["datetime", "timestamp"],
  ["object", "object"],
  ["array", "array"],
]);

export const STATUSES = new Map<Contract["lifecycle"], string>([
  ["draft", "draft"],
  ["testing", "proposed"],
  ["production", "active"],
  ["deprecated", "deprecated"],
  ["archived", "archived"],
  ["retired", "retired"],
]);

export const BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"] as const;
export const STRING_FORMATS = ["email", "uri", "uuid"] as const;

/** Custom properties, for what ODCS has no key for and an import cannot do without. */
export const FILES_PROPERTY = "smartrunFiles";
export const CLASSIFICATION_PROPERTY = "smartrunClassification";

export function keyOf<Key>(table: ReadonlyMap<Key, string>, word: string | undefined): Key | undefined {
  return [...table].find(([, value]) => value === word)?.[0];
}

/** From `strptime` to Java's `DateTimeFormatter`. */
const DIRECTIVES = new Map(
  Object.entries({
    ...{ "%Y": "yyyy", "%y": "yy", "%m": "MM", "%b": "MMM", "%B": "MMMM", "%d": "dd", "%j": "DDD" },
    ...{ "%a": "EEE", "%A": "EEEE", "%H": "HH", "%I": "hh", "%p": "a", "%M": "mm", "%S": "ss" },
    ...{ "%f": "SSSSSS", "%z": "XXX", "%-m": "M", "%-d": "d", "%-H": "H", "%-I": "h" },
  }),
);

function whole(parts: readonly (string | undefined)[]): string | undefined {
  return parts.includes(undefined) ? undefined : parts.join("");
}

export function javaFormatOf(format: string): string | undefined {
  if (format === "any" || format.includes("'")) return undefined;
  const tokens = format.match(/%-?.?|[^%]+/gs) ?? [];
  return whole(
    tokens.map((token) => (token.startsWith("%") ? DIRECTIVES.get(token) : token.replace(/[a-z[\]{}#]+/gi, "'$&'"))),
  );
}

export function formatFromJava(format: string): string | undefined {
  return whole(
    Array.from(format.matchAll(/'([^']*)'|([a-z])\2*|./gis), ([token, literal, letter]) => {
      if (letter === "S") return "%f";
      if (letter === "X" || letter === "x" || letter === "Z") return "%z";
      // A capital T is seldom given the quotes that it needs.
      if (letter !== undefined && token !== "T") return keyOf(DIRECTIVES, token);
      return /^[[\]']/.test(literal ?? token) ? undefined : (literal ?? token).replaceAll("%", "%%");
    }),
  );
}

/** An ODCS pattern may match anywhere in a value, and a contract's must match all of it. */
export function anchored(pattern: string): string {
  return `^(?:${pattern})$`;
}

export function wholeValuePattern(pattern: string): string {
  let [outline, depth] = ["", 0];
  for (const token of pattern.match(/\\.|\[(?:\\.|[^\]\\])*\]?|./gs) ?? []) {
    if (token === ")") depth--;
    if (depth === 0) outline += token.length > 1 ? "x" : token;
    if (token === "(") depth++;
  }
  if (outline === "^()$" && pattern.startsWith("^(?:")) return pattern.slice(4, -2);
  return /^\^[^|]*\$$/.test(outline) ? pattern.slice(1, -1) : String.raw`[\s\S]*(?:${pattern})[\s\S]*`;
}
