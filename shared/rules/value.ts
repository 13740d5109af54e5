import type { Dates } from "../contract/metadata-rules.ts";
import type { Problem } from "../contract/problems.ts";
import type { ValueRule } from "../contract/rule-keys.ts";
import type { Metadata } from "../manifest/claim.ts";
import { quoted } from "../manifest/text.ts";
import { compilePattern } from "../rows/pattern.ts";
import { compareMoments, type Moment, readMoment, spanOf } from "./moment.ts";

export type Value = Metadata[string];
type Type = NonNullable<ValueRule["type"]>;
export type Typed = string | number | Moment;

/** When a delivery came, and how its source writes dates. */
export interface Clock {
  readonly arrivedAt: number;
  readonly dates: Dates;
}

const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const MAX_LISTED = 10;

export function textOf(value: Value): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** Text may stand for any type, as many manifests have nothing else. A problem is a clause. */
export function readValue(value: Value, type: Type, { order }: Dates): { typed: Typed } | { problem: string } {
  if (typeof value === "object") return { problem: "is a list or a mapping, not one value" };
  const text = String(value).trim();
  switch (type) {
    case "string":
      return { typed: String(value) };
    case "integer":
      return /^[+-]?\d+$/.test(text) ? { typed: Number(text) } : { problem: "is not a whole number" };
    case "number":
      return NUMBER.test(text) ? { typed: Number(text) } : { problem: "is not a number" };
    case "boolean":
      return /^(true|false)$/i.test(text) ? { typed: text.toLowerCase() } : { problem: "is not true or false" };
    case "date":
    case "datetime": {
      const moment = readMoment(text, order);
      if ("problem" in moment) return moment;
      return type === "datetime" && !moment.hasTime ? { problem: "has no time of day" } : { typed: moment };
    }
  }
}

/** Undefined for values of different kinds. */
export function compare(a: Typed, b: Typed): number | undefined {
  if (typeof a === "object" && typeof b === "object") return compareMoments(a, b);
  return typeof a === typeof b ? Number(a > b) - Number(a < b) : undefined;
}

/** Where a rule states no type, its bounds show one. */
export function typeOf({ type, minimum, maximum, future }: ValueRule): Type | undefined {
  const bound = minimum ?? maximum;
  if (type !== undefined || bound === undefined) return type ?? (future === undefined ? undefined : "date");
  return NUMBER.test(String(bound)) ? "number" : "date";
}

export function isInFuture(moment: Moment, { arrivedAt, dates }: Clock): boolean {
  return spanOf(moment).earliest > arrivedAt + dates.skewMs;
}

/** Gives a function from a value to the first thing that is wrong with it, as a clause. */
export function valueCheck(rule: ValueRule, clock: Clock): (value: Value) => string | undefined {
  const { minimum, maximum, pattern, future } = rule;
  const type = typeOf(rule);
  const matcher = pattern === undefined ? undefined : compilePattern(pattern);
  const typedOf = (stated: Value | undefined) => {
    const reading = stated === undefined ? undefined : readValue(stated, widened(type), clock.dates);
    return reading && "typed" in reading ? reading.typed : undefined;
  };
  const [least, most, allowed] = [typedOf(minimum), typedOf(maximum), rule.enum?.map(typedOf)];

  return (value) => {
    const reading = type ? readValue(value, type, clock.dates) : { typed: textOf(value) };
    if ("problem" in reading) return reading.problem;
    const { typed } = reading;
    const against = (other: Typed | undefined) =>
      (other === undefined ? undefined : compare(typed, other)) ?? Number.NaN;
    // YAML reads 2.0 as the number 2, and a manifest may spell it either way.
    const isListedNumber = !type && NUMBER.test(textOf(value)) && rule.enum?.includes(Number(value));
    if (allowed && !isListedNumber && !allowed.some((other) => against(other) === 0))
      return `is not one of ${listed(rule.enum ?? [])}`;
    if (matcher && !matcher.test(textOf(value))) return `does not match the pattern ${pattern}`;
    if (against(least) < 0) return `is below the minimum of ${minimum}`;
    if (against(most) > 0) return `is above the maximum of ${maximum}`;
    return typeof typed === "object" && !future && isInFuture(typed, clock) ? "lies in the future" : undefined;
  };
}

/** The type of what a value may be compared with: a time with a bare date, and a whole number with any. */
export function widened(type: Type = "string"): Type {
  if (type === "integer") return "number";
  return type === "datetime" ? "date" : type;
}

function listed(values: readonly Value[]): string {
  const shown = values.slice(0, MAX_LISTED).map((value) => quoted(textOf(value)));
  return [...shown, ...(values.length > MAX_LISTED ? ["…"] : [])].join(", ");
}

/** The bounds and listed values of a rule that could never apply. */
export function* boundProblems(rule: ValueRule, dates: Dates): Iterable<Problem> {
  const type = widened(typeOf(rule));
  const bounds: Typed[] = [];
  for (const key of ["minimum", "maximum"] as const) {
    const bound = rule[key];
    if (bound === undefined) continue;
    const reading =
      type === "string" || type === "boolean" ? { problem: "needs a number or a date" } : readValue(bound, type, dates);
    if ("problem" in reading) yield { path: [key], cause: reading.problem };
    else bounds.push(reading.typed);
  }
  const [least, most] = bounds;
  if (least !== undefined && most !== undefined && (compare(least, most) ?? 0) > 0) {
    yield { path: ["minimum"], cause: "is above the maximum" };
  }
  for (const [index, value] of (rule.enum ?? []).entries()) {
    const reading = readValue(value, type, dates);
    if ("problem" in reading) yield { path: ["enum", index], cause: `has a value that ${reading.problem}` };
  }
}
