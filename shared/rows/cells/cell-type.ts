import { compilePattern } from "../pattern.ts";
import type { Field, FieldType, TableSpec } from "../table-spec.ts";
import { ByteSet } from "./byte-set.ts";
import { numberReader } from "./numbers.ts";
import { anySpellingReader, formatReader, ISO, readYear, readYearMonth, spellTime, type TimeType } from "./times.ts";
import { type ReadValue, textOf, type Value } from "./value.ts";

/** A field's type and format, compiled. */
export interface CellType {
  /** Absent where any text will do. */
  readonly read: ReadValue | undefined;
  /** Ends the clause "is not …". */
  readonly wanted: string;
}

/** Values on one scale can be compared. Those on none are told apart by their text. */
export const SCALES: Partial<Record<FieldType, string>> = {
  ...{ integer: "number", number: "number", year: "number", boolean: "boolean" },
  ...{ date: "instant", datetime: "instant", yearmonth: "instant", time: "time" },
};

const ISO_SPELLINGS = { date: "YYYY-MM-DD", time: "hh:mm:ss", datetime: "YYYY-MM-DDThh:mm:ss" };
const LABEL = String.raw`[\pL\pN]([\pL\pN-]*[\pL\pN])?`;
const STRING_FORMATS = new Map([
  ["email", { wanted: "an email address", pattern: String.raw`[^\s@<>(),;]+@${LABEL}(\.${LABEL})+` }],
  ["uri", { wanted: "a URI", pattern: String.raw`[A-Za-z][A-Za-z0-9+.-]*:[^\s<>"]+` }],
  ["uuid", { wanted: "a UUID", pattern: "(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32}" }],
  ["binary", { wanted: "base64", pattern: "([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?" }],
]);
const DURATION = /^-?P(?!$)(\d+Y)?(\d+M)?(\d+W)?(\d+D)?(T(?!$)(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?$/;
const GEOJSON_TYPES = /^((Multi)?(Point|LineString|Polygon)|GeometryCollection|Feature(Collection)?)$/;
const OTHER_FORMATS: Partial<Record<FieldType, readonly string[]>> = {
  string: [...STRING_FORMATS.keys()],
  geopoint: ["array", "object"],
  geojson: ["topojson"],
};

/** Throws a readable error for a format that the type does not have. */
export function cellTypeOf(field: Field, dateOrder?: TableSpec["dateOrder"]): CellType {
  const { type, format: stated = "default" } = field;
  if (type === "date" || type === "time" || type === "datetime") return timeType(type, stated, dateOrder);
  // Published schemas put `any` on other types too, where it adds nothing.
  const format = stated === "any" ? "default" : stated;
  const formats = ["default", ...(OTHER_FORMATS[type] ?? [])];
  if (!formats.includes(format)) throw new Error(`The format of a ${type} must be one of: ${formats.join(", ")}.`);

  switch (type) {
    case "string":
    case "list":
    case "any":
      return stringType(format);
    case "integer":
      return { read: numberReader(field), wanted: "an integer" };
    case "number":
      return { read: numberReader(field), wanted: "a number" };
    case "boolean":
      return booleanType(field);
    case "year":
      return { read: readYear, wanted: "a year as YYYY" };
    case "yearmonth":
      return { read: readYearMonth, wanted: "a month as YYYY-MM" };
    case "duration":
      return byText("a duration such as P1DT12H", (text) => DURATION.test(text));
    case "object":
      return byText("a JSON object", (text) => isObject(jsonOf(text)));
    case "array":
      return byText("a JSON array", (text) => Array.isArray(jsonOf(text)));
    case "geopoint":
      return byText("a longitude and a latitude", (text) => isPoint(text, format));
    case "geojson":
      return byText(format === "topojson" ? "TopoJSON" : "GeoJSON", (text) => isGeography(jsonOf(text), format));
  }
}

function timeType(type: TimeType, format: string, dateOrder: TableSpec["dateOrder"]): CellType {
  const noun = type === "datetime" ? "a date and time" : `a ${type}`;
  if (format === "default") return { read: ISO[type], wanted: `${noun} as ${ISO_SPELLINGS[type]}` };
  if (format === "any") return { read: anySpellingReader(type, dateOrder), wanted: `${noun} with one clear meaning` };
  const directives = format.replace(/^fmt:/, "");
  return { read: formatReader(type, directives), wanted: `${noun} as ${directives}` };
}

function stringType(format: string): CellType {
  const known = STRING_FORMATS.get(format);
  if (!known) return { read: undefined, wanted: "text" };
  const automaton = compilePattern(known.pattern).automaton();
  return { read: (bytes, start, end) => automaton.matches(bytes, start, end), wanted: known.wanted };
}

function booleanType({ trueValues, falseValues }: Field): CellType {
  const truths = new ByteSet(trueValues ?? ["true", "True", "TRUE", "1"]);
  const falsehoods = new ByteSet(falseValues ?? ["false", "False", "FALSE", "0"]);
  return {
    read: (bytes, start, end, into) =>
      truths.has(bytes, start, end) ? into.set(1) : falsehoods.has(bytes, start, end) && into.set(0),
    wanted: [...(trueValues ?? ["true"]), ...(falseValues ?? ["false"])].join(" or "),
  };
}

function byText(wanted: string, fits: (text: string) => boolean): CellType {
  return { read: (bytes, start, end) => fits(textOf(bytes, start, end)), wanted };
}

/** Undefined for text that is not JSON. */
export function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function isObject(json: unknown): json is Record<string, unknown> {
  return typeof json === "object" && json !== null && !Array.isArray(json);
}

function isPoint(text: string, format: string): boolean {
  const json = format === "default" ? text.split(",", 3) : jsonOf(text);
  const parts = format !== "object" ? json : isObject(json) && [json.lon, json.lat];
  const isWithin = (part: unknown, degrees: number) =>
    (typeof part === "number" || (typeof part === "string" && /^ *[-+]?\d+(\.\d+)? *$/.test(part))) &&
    Math.abs(Number(part)) <= degrees;
  return Array.isArray(parts) && parts.length === 2 && isWithin(parts[0], 180) && isWithin(parts[1], 90);
}

function isGeography(json: unknown, format: string): boolean {
  if (!isObject(json) || typeof json.type !== "string") return false;
  if (format === "topojson") return json.type === "Topology" && isObject(json.objects);
  if (!GEOJSON_TYPES.test(json.type)) return false;
  if (json.type === "Feature") return json.geometry === null || isObject(json.geometry);
  return Array.isArray(json.coordinates ?? json.geometries ?? json.features);
}

/** One spelling for each value of a type that has a scale. */
export function spellValue(type: FieldType, value: Value): string {
  if (type === "date" || type === "time" || type === "datetime" || type === "yearmonth") return spellTime(type, value);
  return type === "boolean" ? String(value.number === 1) : (value.exact ?? String(value.number));
}
