import { z } from "zod";
import type { CorrectionRule } from "../contract/metadata-rules.ts";
import type { Metadata } from "../manifest/claim.ts";
import { fold } from "../manifest/fields.ts";
import { readMoment } from "./moment.ts";
import { type Clock, isInFuture, textOf, type Value } from "./value.ts";

/** One change to metadata. Where a field was renamed, `before` and `after` are its names. */
export const Correction = z.object({
  /** Left out for what the manifest says of all its files. */
  file: z.string().optional(),
  field: z.string(),
  before: z.json(),
  after: z.json(),
  rule: z.string(),
});
export type Correction = z.infer<typeof Correction>;

export function corrected(
  original: Metadata,
  rules: readonly CorrectionRule[],
  clock: Clock,
): { metadata: Metadata; corrections: Correction[] } {
  if (rules.length === 0) return { metadata: original, corrections: [] };
  const fields = new Map(Object.entries(original));
  const spellingOf = (name: string) => [...fields.keys()].find((key) => fold(key) === fold(name));
  const corrections: Correction[] = [];

  for (const rule of rules) {
    const field = spellingOf(rule.field);
    const value = field === undefined ? undefined : fields.get(field);
    if (field === undefined || value === undefined) continue;
    if (rule.rename !== undefined) {
      // What the producer says under the new name is never overwritten.
      if (field === rule.rename || (spellingOf(rule.rename) ?? field) !== field) continue;
      fields.delete(field);
      fields.set(rule.rename, value);
      corrections.push({ field, before: field, after: rule.rename, rule: rule.name });
      continue;
    }
    const after = rule.map ? mapped(value, rule.map) : clamped(value, clock);
    if (after === value) continue;
    fields.set(field, after);
    corrections.push({ field, before: value, after, rule: rule.name });
  }
  return { metadata: Object.fromEntries(fields), corrections };
}

function mapped(value: Value, map: Metadata): Value {
  return Object.hasOwn(map, textOf(value)) ? (map[textOf(value)] ?? value) : value;
}

function clamped(value: Value, clock: Clock): Value {
  const moment = readMoment(textOf(value), clock.dates.order);
  return !("problem" in moment) && isInFuture(moment, clock) ? new Date(clock.arrivedAt).toISOString() : value;
}
