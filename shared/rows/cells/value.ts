/** What a cell means, where its type has an order. Dates and times are seconds, and booleans 0 or 1. */
export class Value {
  number = Number.NaN;
  /** Its decimal spelling, only where `number` cannot tell it from its neighbours. */
  exact: string | undefined = undefined;

  set(number: number, exact?: string): true {
    this.number = number;
    this.exact = exact;
    return true;
  }
}

/** Whether a range of UTF-8 bytes is of a type. If the type has an order, it fills `into`. */
export type ReadValue = (bytes: Uint8Array, start: number, end: number, into: Value) => boolean;

export function textOf(bytes: Uint8Array, start: number, end: number): string {
  return end <= start ? "" : Buffer.from(bytes.buffer, bytes.byteOffset + start, end - start).toString();
}

export function readText(read: ReadValue, text: string): Value | undefined {
  const bytes = Buffer.from(text);
  const value = new Value();
  return read(bytes, 0, bytes.length, value) ? value : undefined;
}

/** A double tells apart all decimals of this many digits. */
export const SAFE_DIGITS = 15;
const MAX_PLAIN_ZEROS = 40;
const MAX_SAFE_EXPONENT = 300;

/** The number is `sign` × 0.`digits` × 10^`point`, and `digits` has no zero at either end. */
function decimalOf(text: string): { sign: number; digits: string; point: number } {
  const [mantissa = "", exponent = "0"] = text.toLowerCase().replace(/^[-+]/, "").split("e");
  const [whole = "", fraction = ""] = mantissa.split(".");
  const all = whole + fraction;
  const first = all.search(/[1-9]/);
  if (first === -1) return { sign: 0, digits: "", point: 0 };
  let last = all.length;
  while (all[last - 1] === "0") last--;
  const point = whole.length - first + Number(exponent);
  return { sign: text.startsWith("-") ? -1 : 1, digits: all.slice(first, last), point };
}

/** Takes a well-formed decimal of any length. */
export function setDecimal(into: Value, text: string): true {
  const { sign, digits, point } = decimalOf(text);
  if (digits.length <= SAFE_DIGITS && Math.abs(point) < MAX_SAFE_EXPONENT) return into.set(Number(text));
  return into.set(Number(text), (sign < 0 ? "-" : "") + spell(digits, point));
}

function spell(digits: string, point: number): string {
  if (point < -MAX_PLAIN_ZEROS || point > digits.length + MAX_PLAIN_ZEROS) return `0.${digits}e${point}`;
  if (point <= 0) return `0.${"0".repeat(-point)}${digits}`;
  return point >= digits.length ? digits.padEnd(point, "0") : `${digits.slice(0, point)}.${digits.slice(point)}`;
}

/** Negative, zero or positive; NaN if either is NaN. */
export function compareValues(left: Value, right: Value): number {
  if (left.number !== right.number) return left.number - right.number;
  if (left.exact === right.exact) return 0;
  if (!Number.isFinite(left.number) && !(left.exact && right.exact)) return left.exact ? -left.number : left.number;
  const one = decimalOf(left.exact ?? String(left.number));
  const other = decimalOf(right.exact ?? String(right.number));
  if (one.sign !== other.sign) return one.sign - other.sign;
  if (one.point !== other.point) return one.sign * (one.point - other.point);
  return one.digits === other.digits ? 0 : one.digits < other.digits ? -one.sign : one.sign;
}
