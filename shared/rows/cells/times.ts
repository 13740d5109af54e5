import type { TableSpec } from "../table-spec.ts";
import { compileTimeFormat, Moment, NO_MATCH, scanFraction, scanOffset, twoDigits } from "./time-format.ts";
import { compareValues, type ReadValue, Value } from "./value.ts";

export type TimeType = "date" | "time" | "datetime";

const DAY_SECONDS = 86_400;
const DASH = 0x2d;
const COLON = 0x3a;
const DAYS_BEFORE_MONTH = Int32Array.of(0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365);
const DAYS_BEFORE_1970 = 719_162;

/** Reading never waits, so one of these serves every reader. */
const moment = new Moment();

/** Since 1970; NaN for a day that the calendar does not have. */
function daysOf(year: number, month: number, day: number): number {
  if (!(year >= 1 && month >= 1 && month <= 12 && day >= 1)) return Number.NaN;
  const leapDay = (year & 3) === 0 && (year % 100 !== 0 || year % 400 === 0) ? 1 : 0;
  const before = (DAYS_BEFORE_MONTH[month - 1] ?? 0) + (month > 2 ? leapDay : 0);
  if (before + day > (DAYS_BEFORE_MONTH[month] ?? 0) + (month > 1 ? leapDay : 0)) return Number.NaN;
  const years = year - 1;
  const centuries = (years / 100) | 0;
  return years * 365 + (years >> 2) - centuries + (centuries >> 2) + before + day - 1 - DAYS_BEFORE_1970;
}

function momentDays({ year, month, day, dayOfYear }: Moment): number {
  if (dayOfYear < 0) return daysOf(year, month, day);
  const days = daysOf(year, 1, 1) + dayOfYear - 1;
  return dayOfYear > 0 && days <= daysOf(year, 12, 31) ? days : Number.NaN;
}

function setTime(into: Value, days: number, { hour, half, minute, second, nanoseconds, offsetMinutes }: Moment) {
  const hours = half < 0 ? hour : hour >= 1 && hour <= 12 ? (hour % 12) + half : Number.NaN;
  if ((hour | minute | second) < 0 || !(hours < 24 && minute < 60 && second < 60) || Number.isNaN(days)) return false;
  const seconds = days * DAY_SECONDS + hours * 3600 + (minute - offsetMinutes) * 60 + second;
  // A double holds microseconds for 136 years either side of 1970, and milliseconds for all.
  const fits = nanoseconds % (Math.abs(seconds) < 2 ** 32 ? 1e3 : 1e6) === 0;
  const exact = fits ? undefined : `${BigInt(seconds) * 1_000_000_000n + BigInt(nanoseconds)}e-9`;
  return into.set(seconds + nanoseconds / 1e9, exact);
}

function isoDays(bytes: Uint8Array, at: number): number {
  if (bytes[at + 4] !== DASH || bytes[at + 7] !== DASH) return Number.NaN;
  const year = twoDigits(bytes, at) * 100 + twoDigits(bytes, at + 2);
  return daysOf(year, twoDigits(bytes, at + 5), twoDigits(bytes, at + 8));
}

function readIsoTime(bytes: Uint8Array, start: number, end: number, into: Value, days: number): boolean {
  if (end - start < 8 || bytes[start + 2] !== COLON || bytes[start + 5] !== COLON) return false;
  moment.clearTime();
  moment.hour = twoDigits(bytes, start);
  moment.minute = twoDigits(bytes, start + 3);
  moment.second = twoDigits(bytes, start + 6);
  let at = start + 8;
  if (at < end && bytes[at] === 0x2e) at = scanFraction(bytes, at + 1, end, moment);
  if (at < end && at !== NO_MATCH) at = scanOffset(bytes, at, end, moment);
  return at === end && setTime(into, days, moment);
}

const partsDateFromTime = (byte: number | undefined) => byte === 0x54 || byte === 0x20;

export const ISO: Record<TimeType, ReadValue> = {
  date(bytes, start, end, into) {
    const days = end - start === 10 ? isoDays(bytes, start) : Number.NaN;
    return !Number.isNaN(days) && into.set(days * DAY_SECONDS);
  },
  time: (bytes, start, end, into) => readIsoTime(bytes, start, end, into, 0),
  datetime: (bytes, start, end, into) =>
    partsDateFromTime(bytes[start + 10]) && readIsoTime(bytes, start + 11, end, into, isoDays(bytes, start)),
};

export function formatReader(type: TimeType, format: string): ReadValue {
  const scan = compileTimeFormat(format);
  return (bytes, start, end, into) => {
    if (scan(bytes, start, end, moment.clear()) !== end) return false;
    const days = momentDays(moment);
    if (!setTime(into, type === "time" ? 0 : days, moment)) return false;
    return type !== "date" || into.set(days * DAY_SECONDS);
  };
}

export const PLAIN_DATES = [
  ...["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d"],
  ...["%d %b %Y", "%d-%b-%Y", "%d%b%Y", "%b %d, %Y", "%b %d %Y"],
];
export const DATES_BY_ORDER = { dmy: ["%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y"], mdy: ["%m/%d/%Y", "%m-%d-%Y", "%m.%d.%Y"] };
export const CLOCKS = ["%H:%M:%S", "%H:%M:%S.%f", "%H:%M", "%I:%M:%S %p", "%I:%M %p", "%I:%M%p", "%H%M%S"];

/** The format `any`. With no stated order, a date that could be read in two ways is read in neither. */
export function anySpellingReader(type: TimeType, order: TableSpec["dateOrder"]): ReadValue {
  if (order || type === "time") return spellingsReader(type, order ?? "dmy");
  const [dayFirst, monthFirst] = [spellingsReader(type, "dmy"), spellingsReader(type, "mdy")];
  const other = new Value();
  return (bytes, start, end, into) => {
    if (!dayFirst(bytes, start, end, into)) return monthFirst(bytes, start, end, into);
    return !monthFirst(bytes, start, end, other) || compareValues(into, other) === 0;
  };
}

function spellingsReader(type: TimeType, order: "dmy" | "mdy"): ReadValue {
  const dates = [...DATES_BY_ORDER[order], ...PLAIN_DATES].map(compileTimeFormat);
  const clocks = CLOCKS.map(compileTimeFormat);
  const zones = ["%z", " %z", " %Z"];
  const zoned = CLOCKS.flatMap((clock) => zones.map((zone) => compileTimeFormat(clock + zone)));
  const times = [...clocks, ...zoned];
  const readTime = (bytes: Uint8Array, start: number, end: number, into: Value, days: number) =>
    times.some((scan) => scan(bytes, start, end, moment.clearTime()) === end && setTime(into, days, moment));

  return (bytes, start, end, into) => {
    if (ISO[type](bytes, start, end, into)) return true;
    if (type === "time") return readTime(bytes, start, end, into, 0);
    return dates.some((scan) => {
      const at = scan(bytes, start, end, moment.clear());
      const days = at === NO_MATCH ? Number.NaN : momentDays(moment);
      if (Number.isNaN(days)) return false;
      if (at === end) return into.set(days * DAY_SECONDS);
      if (!partsDateFromTime(bytes[at]) || !readTime(bytes, at + 1, end, into, days)) return false;
      // Spreadsheets and databases write midnight after a date.
      return type === "datetime" || into.number === days * DAY_SECONDS;
    });
  };
}

export const readYear: ReadValue = (bytes, start, end, into) => {
  const year = end - start === 4 ? twoDigits(bytes, start) * 100 + twoDigits(bytes, start + 2) : Number.NaN;
  return year >= 0 && into.set(year);
};

export const readYearMonth: ReadValue = (bytes, start, end, into) => {
  if (end - start !== 7 || bytes[start + 4] !== DASH) return false;
  const days = daysOf(twoDigits(bytes, start) * 100 + twoDigits(bytes, start + 2), twoDigits(bytes, start + 5), 1);
  return !Number.isNaN(days) && into.set(days * DAY_SECONDS);
};

/** ISO 8601, in UTC. */
export function spellTime(type: TimeType | "yearmonth", { number, exact }: Value): string {
  const seconds = Math.floor(number);
  const [date = "", time = ""] = new Date(seconds * 1000).toISOString().split(/[T.]/);
  if (type === "date" || type === "yearmonth") return type === "date" ? date : date.slice(0, -3);
  const decimals = Math.abs(seconds) < 2 ** 32 ? 6 : 3;
  const fraction = exact
    ? String(((BigInt(exact.slice(0, -3)) % 1_000_000_000n) + 1_000_000_000n) % 1_000_000_000n).padStart(9, "0")
    : (number - seconds).toFixed(decimals).slice(2);
  const clock = `${time}.${fraction}`.replace(/\.?0*$/, "");
  return type === "time" ? clock : `${date}T${clock}Z`;
}
