import { z } from "zod";

const MILLISECONDS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const DURATION = /^(\d+(\.\d+)? ?(ms|s|m|h|d) ?)+$/;
const SIZE = /^(?<amount>\d+(\.\d+)?) ?((?<scale>[kmgt])(?<binary>i)?)?b$/i;

export const text = z
  .string({ error: (issue) => (issue.input === undefined ? "is required" : "must be text") })
  .min(1, { error: "must not be empty", abort: true })
  .max(256, { error: "must be at most 256 characters", abort: true });

/** One glob or a list of them, on paths from the source's prefix. */
export const globs = z.preprocess(
  (value) => (typeof value === "string" ? [value] : value),
  z
    .array(
      text.refine((glob) => !/^[/!]/.test(glob), 'must start at the source\'s prefix, with no leading "/" or "!"'),
      {
        error: 'must be a glob in quotes, such as "*.log", or a list of them',
      },
    )
    .max(100, "must be at most 100 globs"),
);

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
