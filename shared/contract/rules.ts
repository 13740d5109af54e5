import { z } from "zod";
import { COMPARISON, NAMED, pattern, rowTolerance, VALUE } from "./rule-keys.ts";
import { section } from "./section.ts";
import { duration, flag, oneOf, share, someGlobs, text, wholeNumber } from "./units.ts";

/** The built-in checks that take nothing but a severity and an action. Those left out say that nothing was checked. */
const TUNABLE = [
  ...["digest-mismatch", "digest-unclaimed", "size-mismatch", "record-count-mismatch", "records-uncountable"],
  ...["file-missing", "file-unlisted", "total-mismatch", "metadata-invalid", "metadata-unknown"],
  ...["rows-unchecked", "table-unmatched", "file-uncovered"],
] as const;

const ROW_CHECKS = [
  ...["type", "required", "pattern", "enum", "range", "length"],
  ...["unique", "foreign-key", "comparison", "shape"],
] as const;

function rule<const Checks extends readonly string[], Shape extends z.ZodRawShape>(
  checks: Checks,
  meaning: string,
  shape: Shape,
) {
  return section({ check: z.enum(checks).describe(meaning), ...NAMED, ...shape });
}

const files = someGlobs.optional().describe("Globs for the files that it holds for; by default all");
const table = text.optional().describe("The name of the one table that it holds for");
const column = text.optional().describe("The one column that it holds for");
const window = wholeNumber(1, 100).default(10).describe("How many past releases to compare with");
const BASELINE = {
  table,
  window,
  minHistory: wholeNumber(1, 100)
    .optional()
    .describe("How many past releases it needs; by default 3, or a smaller window"),
  sameWeekday: flag.default(false).describe("Whether to compare only with releases of the same day of the week"),
};

const FORMS = [
  rule(TUNABLE, "A built-in check, to give another severity or action", { files }),
  rule(["row-invalid"], "Rows that break a table's schema", {
    files,
    column,
    constraint: oneOf(...ROW_CHECKS)
      .optional()
      .describe("The one kind of failure that it holds for"),
    tolerance: rowTolerance,
  }),
  rule(["schema-drift"], "Columns that differ from the schema, or from the last release", {
    files,
    change: oneOf("added", "removed", "renamed", "retyped")
      .optional()
      .describe("The one kind of change that it holds for"),
  }),
  rule(["metadata-comparison"], "Two metadata fields must compare so", COMPARISON),
  rule(["file-name"], "Files must be named so", {
    files,
    pattern: pattern.describe("A regular expression that the whole name, without its folder, must match"),
  }),
  rule(["partition"], "The value in a folder named key=value must be so", {
    files,
    key: text.describe("What stands before the equals sign"),
    ...VALUE,
  }),
  rule(["required-files"], "A delivery must have these files", {
    files: someGlobs.describe("Globs, each of which must match a listed file"),
  }),
  rule(["record-count-deviation", "size-deviation"], "The volume must be near the median of past releases", {
    ...BASELINE,
    tolerance: share(100_000).prefault("30%").describe("How far it may be from the median"),
  }),
  rule(["empty-share-jump"], "A column's share of empty cells must be near the median of past releases", {
    ...BASELINE,
    column,
    tolerance: share(100).prefault("10%").describe("By how many percentage points it may differ"),
  }),
  rule(["mean-jump"], "A column's mean must be near the median of past releases", {
    ...BASELINE,
    column,
    tolerance: share(100_000).prefault("50%").describe("How far it may be from the median"),
  }),
  rule(["repeated-content"], "The content must differ from that of past releases", { table, window }),
  rule(["staleness"], "The data must be recent when it arrives", {
    field: text.default("modified_at").describe("The metadata field or partition key that dates it"),
    maxAge: duration("1s", "3660d").describe("How old it may be"),
  }).transform(({ maxAge, ...rest }) => ({ ...rest, maxAgeMs: maxAge })),
  rule(["sequence"], "A number or a date must follow that of the last release", {
    field: text.describe("The metadata field or partition key that holds it"),
    step: z
      .union([wholeNumber(1, 1_000_000), z.enum(["day", "weekday", "week", "month"])], {
        error: "must be a whole number, or one of day, weekday, week, month",
      })
      .default(1)
      .describe("How far it moves on with each delivery"),
  }),
] as const;

const CHECKS = FORMS.flatMap((form) => ("in" in form ? form.in : form).shape.check.options);

export const Rule = z.discriminatedUnion("check", FORMS, {
  error: ({ code }) =>
    code === "invalid_union" ? `must be one of ${CHECKS.join(", ")}` : "must each be a mapping with a name and a check",
});
export type Rule = z.output<typeof Rule>;
export type RuleOf<Check extends Rule["check"]> = Extract<Rule, { check: Check }>;

export function rulesOf<Check extends Rule["check"]>(rules: readonly Rule[], check: Check): RuleOf<Check>[] {
  return rules.filter((each): each is RuleOf<Check> => each.check === check);
}
