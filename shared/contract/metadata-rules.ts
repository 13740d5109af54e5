import { z } from "zod";
import { fold } from "../manifest/fields.ts";
import { CLAIMED_FIELDS } from "../rules/described-file.ts";
import { NAMED, ValueRule } from "./rule-keys.ts";
import { section } from "./section.ts";
import { duration, listOf, oneOf, Scalar, text } from "./units.ts";

export const Dates = section({
  order: oneOf("dmy", "mdy").optional().describe("How to read a date such as 03/04/2026"),
  skew: duration("0s", "7d").prefault("5m").describe("How far the producer's clock may be ahead"),
}).transform(({ skew, ...rest }) => ({ ...rest, skewMs: skew }));
export type Dates = z.output<typeof Dates>;

export const MetadataRules = z.record(z.string(), ValueRule, { error: "must be a mapping from fields to their rules" });

const correctable = text.refine(
  (field) => !CLAIMED_FIELDS.some((claim) => fold(claim) === fold(field)),
  `cannot be ${CLAIMED_FIELDS.join(", ")}: those are claims, and are never corrected`,
);

const CorrectionRule = section({
  name: NAMED.name,
  description: NAMED.description,
  field: correctable.describe("The metadata field to correct"),
  rename: correctable.optional().describe("Its new name"),
  map: z
    .record(z.string(), Scalar, { error: "must be a mapping from old values to new" })
    .optional()
    .describe("Old values, and the new value of each"),
  clamp: oneOf("arrival").optional().describe("Sets a time in the future to the time of arrival"),
}).refine(
  ({ rename, map, clamp }) => [rename, map, clamp].filter((change) => change !== undefined).length === 1,
  "must each have one of rename, map and clamp",
);
export type CorrectionRule = z.output<typeof CorrectionRule>;

export const Corrections = listOf(CorrectionRule, 100);
