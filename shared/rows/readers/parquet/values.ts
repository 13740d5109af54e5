import { isUtf8 } from "node:buffer";
import { DEFAULT_PARSERS } from "hyparquet/src/convert.js";
import type { ParquetParsers, SchemaElement, TimeUnit } from "hyparquet/src/types.js";
import { spellDecimal } from "../../controls/decimal.ts";
import type { Field } from "../../table-spec.ts";
import { spellBoolean, spellNumber } from "../spelling.ts";

const NANOS: Record<TimeUnit, bigint> = { MILLIS: 1_000_000n, MICROS: 1000n, NANOS: 1n };
const NANOS_A_SECOND = 1_000_000_000n;
const NANOS_A_DAY = 86_400n * NANOS_A_SECOND;
const MIDNIGHT = /T00:00:00Z?$/;
const MAX_DECIMAL_DIGITS = 1000;
const FLOAT_DIGITS = 9;

/** Dates and timestamps come out as ISO 8601 with all their digits, which a `Date` would not keep. */
export function parsersFor({ logical_type: logical }: SchemaElement): ParquetParsers {
  const zone = logical?.type === "TIMESTAMP" && !logical.isAdjustedToUTC ? "" : "Z";
  const timestamp = (unit: TimeUnit) => (count: bigint) => isoOf(count * NANOS[unit]) + zone;
  return {
    ...DEFAULT_PARSERS,
    timestampFromMilliseconds: timestamp("MILLIS"),
    timestampFromMicroseconds: timestamp("MICROS"),
    timestampFromNanoseconds: timestamp("NANOS"),
    dateFromDays: (days) => isoOf(BigInt(days) * NANOS_A_DAY).replace(MIDNIGHT, ""),
    jsonFromBytes: DEFAULT_PARSERS.stringFromBytes,
  };
}

/** Keeps hyparquet from making a float of a decimal, and from refusing a type that can be shown as bytes. */
export function asStored(element: SchemaElement): SchemaElement {
  const isRaw = ["DECIMAL", "INTERVAL", "BSON"].includes(element.converted_type ?? "");
  return isRaw ? { ...element, converted_type: undefined } : element;
}

/** Whether the column holds dates or times as such, and not as text in some format. */
export function isTemporal({ type, converted_type: converted, logical_type: logical }: SchemaElement): boolean {
  return type === "INT96" || /^(DATE|TIME)/.test(logical?.type ?? converted ?? "");
}

/** Gives a column's values as text that the field's type can check. */
export function spellerFor(element: SchemaElement, field: Field | undefined): (value: unknown) => string {
  const { type, converted_type: converted, logical_type: logical } = element;
  if (logical?.type === "DECIMAL" || converted === "DECIMAL") {
    const scale = logical?.type === "DECIMAL" ? logical.scale : (element.scale ?? 0);
    return (value) => spellNumber(decimalOf(integerOf(value), scale), field);
  }
  if (logical?.type === "TIME" || converted === "TIME_MILLIS" || converted === "TIME_MICROS") {
    const unit = logical?.type === "TIME" ? logical.unit : converted === "TIME_MILLIS" ? "MILLIS" : "MICROS";
    return (value) => isoOf(integerOf(value) * NANOS[unit]).replace("1970-01-01T", "");
  }
  if (logical?.type === "DATE" && !converted) return (value) => parsersFor(element).dateFromDays(Number(value));
  // Data frames store a date as a timestamp at midnight.
  if (isTemporal(element) && field?.type === "date") return (value) => String(value).replace(MIDNIGHT, "");
  return (value) => {
    if (typeof value === "string") return value;
    if (typeof value === "boolean") return spellBoolean(value, field);
    if (typeof value === "number") return spellNumber(floatOf(value, type === "FLOAT"), field);
    if (value instanceof Uint8Array) return textOf(value, field?.format === "binary");
    return typeof value === "bigint" ? String(value) : JSON.stringify(value, inJson);
  };
}

function inJson(_: string, value: unknown): unknown {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  return value instanceof Uint8Array ? textOf(value, false) : value;
}

/** Older writers do not mark text as text. */
function textOf(bytes: Uint8Array, isBinary: boolean): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString(
    !isBinary && isUtf8(bytes) ? "utf8" : "base64",
  );
}

/** The fewest digits that give the stored value back: 0.1, and not 0.10000000149. */
function floatOf(value: number, isSingle: boolean): string {
  if (!Number.isFinite(value)) return String(value).replace("Infinity", "INF");
  for (let digits = 1; isSingle && digits <= FLOAT_DIGITS; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return String(rounded);
  }
  return String(value);
}

function integerOf(value: unknown): bigint {
  if (typeof value === "bigint" || typeof value === "number") return BigInt(value);
  if (!(value instanceof Uint8Array) || value.length > MAX_DECIMAL_DIGITS) throw new TypeError("Not an integer.");
  return BigInt.asIntN(value.length * 8, BigInt(`0x0${Buffer.from(value).toString("hex")}`));
}

function decimalOf(units: bigint, scale: number): string {
  if (!(scale >= 0 && scale <= MAX_DECIMAL_DIGITS)) throw new RangeError("Not a decimal's scale.");
  return spellDecimal({ units, scale }, scale);
}

/** With no zone. A time too far off for a calendar comes out as its count of nanoseconds, which no date type takes. */
function isoOf(nanos: bigint): string {
  const fraction = ((nanos % NANOS_A_SECOND) + NANOS_A_SECOND) % NANOS_A_SECOND;
  const date = new Date(Number((nanos - fraction) / NANOS.MILLIS));
  if (Number.isNaN(date.getTime())) return `${nanos} ns`;
  const decimals = fraction === 0n ? "" : `.${String(fraction).padStart(9, "0").replace(/0+$/, "")}`;
  return date.toISOString().replace(".000Z", decimals);
}
