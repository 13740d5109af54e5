/** The parts of a date and time, as a format's directives fill them in. */
export class Moment {
  year = 1970;
  month = 1;
  day = 1;
  dayOfYear = -1;
  hour = 0;
  /** 0 for AM, 12 for PM, and -1 on a clock of 24 hours. */
  half = -1;
  minute = 0;
  second = 0;
  nanoseconds = 0;
  offsetMinutes = 0;

  clear(): this {
    this.year = 1970;
    this.month = this.day = 1;
    this.dayOfYear = -1;
    return this.clearTime();
  }

  clearTime(): this {
    this.hour = this.minute = this.second = this.nanoseconds = this.offsetMinutes = 0;
    this.half = -1;
    return this;
  }
}

/** Reads from `at` into the moment, and gives where it stopped, or `NO_MATCH`. */
export type Scan = (bytes: Uint8Array, at: number, end: number, moment: Moment) => number;
export const NO_MATCH = -1;

const ZERO = 0x30;
const LOWER_CASE = 0x20;
const MONTHS = "january february march april may june july august september october november december".split(" ");
const WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split(" ");

function digits(fewest: number, most: number, keep: (moment: Moment, number: number, count: number) => void): Scan {
  return (bytes, start, end, moment) => {
    let number = 0;
    let at = start;
    for (; at < end && at - start < most; at++) {
      const digit = (bytes[at] ?? 0) - ZERO;
      if (digit < 0 || digit > 9) break;
      number = number * 10 + digit;
    }
    if (at - start < fewest) return NO_MATCH;
    keep(moment, number, at - start);
    return at;
  };
}

/** The first of the words that stands there, in any letter case. */
function word(words: readonly string[], keep?: (moment: Moment, index: number) => void): Scan {
  const spellings = words.map((text) => Buffer.from(text.toLowerCase()));
  return (bytes, at, end, moment) => {
    const index = spellings.findIndex((spelling) => at + spelling.length <= end && standsAt(spelling, bytes, at));
    if (index === -1) return NO_MATCH;
    keep?.(moment, index);
    return at + (spellings[index]?.length ?? 0);
  };
}

function standsAt(lowerCase: Uint8Array, bytes: Uint8Array, at: number): boolean {
  for (let index = 0; index < lowerCase.length; index++) {
    const byte = bytes[at + index] ?? 0;
    if ((byte >= 0x41 && byte <= 0x5a ? byte | LOWER_CASE : byte) !== lowerCase[index]) return false;
  }
  return true;
}

function literal(text: string): Scan {
  const spelling = Buffer.from(text.replace(/[A-Z]/g, (letter) => letter.toLowerCase()));
  return (bytes, at, end) =>
    at + spelling.length <= end && standsAt(spelling, bytes, at) ? at + spelling.length : NO_MATCH;
}

/** Stays below zero in any sum of parts, and keeps the arithmetic in integers as NaN would not. */
const NOT_DIGITS = -10_000;

/** A number from 0 to 99, or one far below zero. */
export function twoDigits(bytes: Uint8Array, at: number): number {
  const tens = (bytes[at] ?? 0) - ZERO;
  const ones = (bytes[at + 1] ?? 0) - ZERO;
  return tens >= 0 && tens <= 9 && ones >= 0 && ones <= 9 ? tens * 10 + ones : NOT_DIGITS;
}

const NANOSECONDS_BY_DIGITS = [1e9, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 100, 10, 1];
export const scanFraction = digits(1, 9, (moment, number, count) => {
  moment.nanoseconds = number * (NANOSECONDS_BY_DIGITS[count] ?? 0);
});

/** Z, +01, +0100 or +01:00. */
export const scanOffset: Scan = (bytes, at, end, moment) => {
  if (at < end && bytes[at] === 0x5a) return at + 1;
  const sign = bytes[at] === 0x2b ? 1 : bytes[at] === 0x2d ? -1 : 0;
  const minutesAt = bytes[at + 3] === 0x3a ? at + 4 : at + 3;
  const hasMinutes = minutesAt + 2 <= end;
  const hours = twoDigits(bytes, at + 1);
  const minutes = hasMinutes ? twoDigits(bytes, minutesAt) : 0;
  if (sign === 0 || at + 3 > end || (hours | minutes) < 0 || hours > 23 || minutes > 59) return NO_MATCH;
  moment.offsetMinutes = sign * (hours * 60 + minutes);
  return hasMinutes ? minutesAt + 2 : at + 3;
};

const names = (full: readonly string[]) => [...full, ...full.map((name) => name.slice(0, 3))];
const scanMonthName = word(names(MONTHS), (moment, index) => {
  moment.month = (index % 12) + 1;
});

/** `fewest`: a leading zero may be left out, except where nothing parts one number from the next. */
function directive(letter: string, fewest: number): Scan {
  const part = (name: "year" | "month" | "day" | "dayOfYear" | "hour" | "minute" | "second", least: number, most = 2) =>
    digits(least, most, (moment, number) => {
      moment[name] = number;
    });
  switch (letter) {
    case "Y":
      return part("year", 4, 4);
    case "y":
      return digits(2, 2, (moment, year) => {
        moment.year = year + (year < 69 ? 2000 : 1900);
      });
    case "m":
      return part("month", fewest);
    case "d":
      return part("day", fewest);
    case "j":
      return part("dayOfYear", fewest === 1 ? 1 : 3, 3);
    case "H":
      return part("hour", fewest);
    case "I":
      return digits(fewest, 2, (moment, hour) => {
        moment.hour = hour;
        moment.half = Math.max(moment.half, 0);
      });
    case "M":
      return part("minute", fewest);
    case "S":
      return part("second", fewest);
    case "f":
      return scanFraction;
    case "p":
      return word(["am", "pm"], (moment, index) => {
        moment.half = index * 12;
      });
    case "b":
    case "B":
      return scanMonthName;
    case "a":
    case "A":
      return word(names(WEEKDAYS));
    case "z":
      return scanOffset;
    case "Z":
      return word(["utc", "gmt", "z"]);
    case "%":
      return literal("%");
    default:
      throw new Error(`The format has %${letter}; use %Y %y %m %b %B %d %j %a %A %H %I %p %M %S %f %z or %Z.`);
  }
}

/** Takes the directives of `strptime`, as Table Schema does. */
export function compileTimeFormat(format: string): Scan {
  const tokens = format.replace(/%./g, spellOut).match(/%-?.?|[^%]+/gs) ?? [];
  const isNumber = (token = "") => /^%-?[YymdjHIMS]$/.test(token);
  if (!tokens.some(isNumber)) throw new Error('The format must be "default", "any" or directives, as in "%d/%m/%Y".');
  const steps = tokens.map((token, index) => {
    if (!token.startsWith("%")) return literal(token);
    return directive(token.replace(/^%-?/, ""), isNumber(tokens[index - 1]) || isNumber(tokens[index + 1]) ? 2 : 1);
  });
  return (bytes, start, end, moment) => {
    let at = start;
    for (const step of steps) {
      at = step(bytes, at, end, moment);
      if (at === NO_MATCH) break;
    }
    return at;
  };
}

function spellOut(token: string): string {
  return token === "%F" ? "%Y-%m-%d" : token === "%T" ? "%H:%M:%S" : token;
}
