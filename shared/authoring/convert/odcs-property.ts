import { z } from "zod";
import { Scalar } from "../../contract/units.ts";
import type { FieldType } from "../../rows/table-spec.ts";
import { checkableField } from "./checkable.ts";
import type { Remains } from "./losses.ts";
import { BOUNDS, formatFromJava, keyOf, LOGICAL_TYPES, STRING_FORMATS, wholeValuePattern } from "./odcs-words.ts";

const Words = z.string();
const PERSONAL = /^(pii|phi|personal|sensitive|confidential|restricted)$/i;

/** A property of an ODCS schema object. */
export interface Column {
  readonly id: string | undefined;
  readonly name: string;
  /** What a file calls it. */
  readonly heading: string;
  readonly field: object;
  /** Its place in the primary key, if it has one. */
  readonly keyPosition: number | undefined;
  readonly relationships: readonly Remains[];
}

export function columnFrom(property: Remains): Column | undefined {
  const name = property.take("name", Words);
  if (name === undefined) return undefined;
  const heading = property.take("physicalName", Words) ?? name;
  const type = keyOf(LOGICAL_TYPES, property.take("logicalType", z.enum([...LOGICAL_TYPES.values()]))) ?? "any";
  const options = property.inside("logicalTypeOptions");
  const labels = [
    property.take("classification", Words.regex(PERSONAL)),
    property.take("tags", z.array(Words.regex(PERSONAL)))?.[0] ?? personalTagOf(property),
  ];
  const keys = {
    type,
    format: formatOf(type, options),
    title: property.take("businessName", Words),
    description: property.take("description", Words),
    personal: labels.some((label) => label !== undefined) || undefined,
  };
  const pattern = options.take("pattern", Words);
  const constraints = {
    required: property.take("required", z.boolean()) || undefined,
    unique: property.take("unique", z.boolean()) || undefined,
    pattern: pattern === undefined ? undefined : wholeValuePattern(pattern),
    minLength: options.take(type === "array" ? "minItems" : "minLength", z.number()),
    maxLength: options.take(type === "array" ? "maxItems" : "maxLength", z.number()),
    ...Object.fromEntries(BOUNDS.map((bound) => [bound, options.take(bound, z.union([Words, z.number()]))])),
  };
  for (const check of property.each("quality")) Object.assign(constraints, constraintOf(check));

  // Tools write these out even where they have their default values.
  for (const key of ["partitioned", "criticalDataElement"]) property.take(key, z.literal(false));
  property.take("partitionKeyPosition", z.literal(-1));
  const position = property.take("primaryKeyPosition", z.number()) ?? -1;
  return {
    id: property.take("id", Words),
    name,
    heading,
    field: checkableField(heading, keys, constraints, property),
    keyPosition: property.take("primaryKey", z.boolean()) ? position : undefined,
    relationships: property.each("relationships"),
  };
}

/** For tags of which only some can be carried over. */
function personalTagOf(property: Remains): string | undefined {
  const tags = property.take("tags", z.array(Words));
  if (tags) property.lose("tags", "a field has no tags but personal");
  return tags?.find((tag) => PERSONAL.test(tag));
}

function formatOf(type: FieldType, options: Remains): string | undefined {
  if (type === "string") return options.take("format", z.enum(STRING_FORMATS));
  const stated = ["date", "time", "datetime"].includes(type) ? options.take("format", Words) : undefined;
  if (stated === undefined) return undefined;
  const format = formatFromJava(stated);
  if (format === undefined) options.lose("format", "it has a part with no counterpart, so the format is any");
  return format ?? "any";
}

/** The metric of a quality check that is an error unless it counts nothing. */
export function demandsNone(check: Remains): string | undefined {
  check.take("type", z.literal("library"));
  check.drop("unit");
  const isError = (check.take("severity", Words) ?? "error").toLowerCase() === "error";
  const limit = check.take("mustBe", z.literal(0)) ?? check.take("mustBeLessOrEqualTo", z.literal(0));
  return isError && limit === 0 ? check.take("metric", Words) : undefined;
}

function constraintOf(check: Remains): object {
  const metric = demandsNone(check);
  if (metric === "nullValues") return { required: true };
  if (metric === "duplicateValues") return { unique: true };
  if (metric === "invalidValues") {
    const parameters = check.inside("arguments");
    const values = parameters.take("validValues", z.array(Scalar.nullable()));
    if (values) return { enum: values.filter((value) => value !== null) };
    const pattern = parameters.take("pattern", Words);
    if (pattern !== undefined) return { pattern: wholeValuePattern(pattern) };
  }
  check.loseAll(
    "of a column's quality checks, only nullValues, duplicateValues and invalidValues that must be 0 are carried over",
  );
  return {};
}
