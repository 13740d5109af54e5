import { z } from "zod";

const MILLISECONDS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const DURATION = /^(\d+(\.\d+)? ?(ms|s|m|h|d) ?)+$/;
const SIZE = /^(?<amount>\d+(\.\d+)?) ?((?<scale>[kmgt])(?<binary>i)?)?b$/i;

export const text = z
  .string({ error: (issue) => (issue.input === undefined ? "is required" : "must be text") })
  .min(1, { error: "must not be empty", abort: true })
  .max(256, { error: "must be at most 256 characters", abort: true });

export const flag = z.boolean({ error: "must be true or false" });

export const prose = z.string({ error: "must be text" });

export const Scalar = z.union([z.string(), z.number(), z.boolean()], {
  error: "must be text, a number, true or false",
});
export type Scalar = z.infer<typeof Scalar>;

export function oneOf<const Values extends readonly string[]>(...values: Values) {
  return z.enum(values, { error: `must be one of ${values.join(", ")}` });
}

export function wholeNumber(least: number, most: number) {
  const error = `must be a whole number from ${least} to ${most}`;
  return z.int(error).min(least, error).max(most, error);
}

export function listOf<Item extends z.ZodType>(item: Item, most: number) {
  return z
    .array(item, { error: (issue) => (issue.input === undefined ? "is required" : "must be a list") })
    .max(most, `must have at most ${most} items`);
}

/** One text or a list of them, read as a list. */
export function oneOrMany(item: z.ZodType<string, string>, error: string) {
  return z
    .union([item, listOf(item, 100)], { error: (issue) => (issue.input === undefined ? "is required" : error) })
    .transform((value) => (typeof value === "string" ? [value] : value));
}

/** On paths from the source's prefix. */
export const globs = oneOrMany(
  text.refine((glob) => !/^[/!]/.test(glob), 'must start at the source\'s prefix, with no leading "/" or "!"'),
  'must be a glob in quotes, such as "*.log", or a list of them',
);

export const someGlobs = globs.refine((list) => list.length > 0, "must have at least one glob");

/** Text such as `30%`, read as a fraction. A bare number could mean either, so it is refused. */
export function share(mostPercent: number) {
  const error = "must be a percentage, such as 30% or 0.5%";
  return z
    .string({ error })
    .regex(/^\d+(\.\d+)? ?%$/, { error })
    .transform((percentage) => Number(`${percentage.slice(0, -1).trim()}e-2`))
    .refine((fraction) => fraction <= mostPercent / 100, `must be at most ${mostPercent}%`);
}

/** Text that `attempt` takes without throwing. What it throws ends the message. */
export function accepted(attempt: (value: string) => unknown, requirement: string) {
  return z.string({ error: requirement }).check((context) => {
    try {
      attempt(context.value);
    } catch (error) {
      if (!(error instanceof Error)) throw error;
      context.issues.push({ code: "custom", message: `${requirement} (${error.message})`, input: context.value });
    }
  });
}

function millisecondsOf(text: string): number {
  const parts = Array.from(text.matchAll(/([\d.]+) ?(ms|s|m|h|d)/g), ([, amount, unit = ""]) => {
    return Number(amount) * (MILLISECONDS[unit] ?? Number.NaN);
  });
  return Math.round(parts.reduce((sum, part) => sum + part, 0));
}

function bytesOf(text: string): number {
  const { amount, scale, binary } = SIZE.exec(text)?.groups ?? {};
  const power = scale ? "kmgt".indexOf(scale.toLowerCase()) + 1 : 0;
  return Math.round(Number(amount) * (binary ? 1024 : 1000) ** power);
}

/** Text such as `90s` or `1h30m`, read as milliseconds. */
export function duration(least: string, most: string) {
  const error = "must be a duration with a unit (ms, s, m, h or d), such as 30s or 1h30m";
  return z
    .string({ error })
    .regex(DURATION, { error })
    .transform(millisecondsOf)
    .refine((ms) => ms >= millisecondsOf(least) && ms <= millisecondsOf(most), `must be from ${least} to ${most}`);
}

/** Text such as `500MB` or `5GiB`, read as bytes. */
export function byteSize() {
  const error = "must be a size with a unit, such as 500MB or 5GiB";
  return z
    .string({ error })
    .regex(SIZE, { error })
    .transform(bytesOf)
    .refine((bytes) => bytes > 0 && Number.isSafeInteger(bytes), "must be from 1B to 8000TiB");
}
