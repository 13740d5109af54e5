import { z } from "zod";
import { quoted } from "../manifest/text.ts";
import { Field, FieldType } from "../rows/table-spec.ts";
import { editDistance, section } from "./section.ts";
import { flag, listOf, oneOf, oneOrMany, prose, Scalar, wholeNumber } from "./units.ts";

const MAX_FIELDS = 10_000;
const MAX_CHARACTERS = 100_000_000;
const FIELDS_MATCH = ["exact", "equal", "subset", "superset", "partial"] as const;
const Names = z.array(z.string());

/** A Table Schema of either version, in one spelling. */
export const Schema = z.object({
  fields: z.array(
    Field.extend({
      title: z.string().optional(),
      description: z.string().optional(),
      personal: z.boolean().optional(),
    }),
  ),
  missingValues: Names,
  fieldsMatch: z.enum(FIELDS_MATCH).optional(),
  primaryKey: Names.optional(),
  uniqueKeys: z.array(Names),
  /** An empty `resource` is the same file. */
  foreignKeys: z.array(z.object({ fields: Names, reference: z.object({ resource: z.string(), fields: Names }) })),
});
export type Schema = z.infer<typeof Schema>;
export type ForeignKey = Schema["foreignKeys"][number];

const fieldName = z.string({ error: ({ input }) => (input === undefined ? "is required" : "must be text, in quotes") });
const fieldNames = oneOrMany(fieldName, "must be a field's name, or a list of them");
const words = listOf(z.string({ error: "must be text, in quotes" }), 1000);

/** Version 2 lets a value come with a label. */
function labelled<Value extends string | number>(value: z.ZodType<Value, Value>, error: string) {
  const item = z.union(
    [value, z.looseObject({ value: value.describe("The value itself") }).transform((entry) => entry.value)],
    { error },
  );
  return listOf(item, 100_000);
}

const missingValues = labelled(z.string(), "must be text, in quotes")
  .optional()
  .describe("The cells that count as empty");

const CONSTRAINTS = {
  required: flag.optional().describe("Whether no cell may be empty"),
  unique: flag.optional().describe("Whether no value may repeat in a file"),
  pattern: prose.optional().describe("A regular expression that the whole value must match"),
  enum: listOf(Scalar, 100_000)
    .min(1, "must list at least one value")
    .optional()
    .describe("The values that a cell may have"),
  minimum: Scalar.optional().describe("The least value"),
  maximum: Scalar.optional().describe("The greatest value"),
  exclusiveMinimum: Scalar.optional().describe("What every value must be above"),
  exclusiveMaximum: Scalar.optional().describe("What every value must be below"),
  minLength: wholeNumber(0, MAX_CHARACTERS).optional().describe("The fewest characters, or items"),
  maxLength: wholeNumber(0, Number.MAX_SAFE_INTEGER).optional().describe("The most characters, or items"),
};

const FIELD = {
  name: fieldName.describe("The column's heading, in any letter case"),
  type: oneOf(...FieldType.options)
    .optional()
    .describe("What each cell must read as"),
  format: prose.optional().describe("How the type is spelt, such as %d/%m/%Y or email"),
  constraints: section(CONSTRAINTS).optional().describe("What each value must satisfy"),
  missingValues,
  trueValues: words.optional().describe("The spellings of true"),
  falseValues: words.optional().describe("The spellings of false"),
  decimalChar: prose.optional().describe("The decimal point of a number"),
  groupChar: prose.optional().describe("What parts the thousands of a number"),
  bareNumber: flag.optional().describe("False if a number may have text around it, such as a currency sign"),
  categories: labelled(z.union([z.string(), z.number()]), "must be text or numbers")
    .optional()
    .describe("The values that a cell may have"),
  itemType: z
    .literal("string", { error: "must be string, as the items of a list are not checked" })
    .optional()
    .describe("What a list holds"),
  personal: flag.optional().describe("Whether its values are personal, and so are never printed"),
  position: section({
    start: wholeNumber(1, MAX_CHARACTERS).describe("Its first character, from 1"),
    width: wholeNumber(1, MAX_CHARACTERS).describe("How many characters it has"),
  })
    .optional()
    .describe("Where it stands in a fixed-width file"),
};

const NOTES = {
  title: prose.nullish().describe("A name for people"),
  description: prose.nullish().describe("What it holds"),
};

const ForeignKeyInput = z.looseObject(
  {
    fields: fieldNames.describe("The fields that refer"),
    reference: z
      .looseObject(
        {
          resource: prose.optional().describe("The name of the table referred to; by default the same file"),
          fields: fieldNames.describe("The fields referred to"),
        },
        { error: "must be a mapping with the keys resource and fields" },
      )
      .describe("What they refer to"),
  },
  { error: "must each be a mapping with the keys fields and reference" },
);

const KEYS = {
  missingValues,
  fieldsMatch: oneOf(...FIELDS_MATCH)
    .optional()
    .describe("Whether a file may have more columns (subset), fewer (superset) or both (partial)"),
  primaryKey: fieldNames.optional().describe("The fields that identify a row"),
  uniqueKeys: listOf(fieldNames, 100).optional().describe("Further sets of fields that may not repeat"),
  foreignKeys: listOf(ForeignKeyInput, 100)
    .optional()
    .describe("Fields whose values must be in another table, or in the same file"),
};

/** The standard allows any further key. Where `isWary`, one that looks like a slip for a key that checks is refused. */
function annotated<Shape extends z.ZodRawShape>(shape: Shape, isWary: boolean, misplaced: readonly string[] = []) {
  const known = Object.keys(shape);
  return z
    .looseObject({ ...shape, ...NOTES }, { error: `must be a mapping with keys such as ${known[0]}` })
    .check(({ value, issues }) => {
      for (const key of isWary ? Object.keys(value) : []) {
        if (known.includes(key)) continue;
        const typed = key.slice(0, 64).toLowerCase();
        const near = known.find((name) => editDistance(typed, name.toLowerCase()) <= (name.length < 6 ? 1 : 2));
        const hint = misplaced.includes(key) ? 'it belongs under "constraints"' : near && `did you mean "${near}"?`;
        const message = `unknown key ${quoted(key)}; ${hint}`;
        if (hint) issues.push({ code: "unrecognized_keys", keys: [key], message, input: value });
      }
    });
}

function tableSchema(isWary: boolean) {
  const fields = listOf(annotated(FIELD, isWary, Object.keys(CONSTRAINTS)), MAX_FIELDS)
    .min(1, "must list at least one field")
    .describe("The table's columns");
  return annotated({ fields, ...KEYS }, isWary).transform(
    (schema): Schema =>
      Schema.parse({
        fields: schema.fields.map(({ categories, constraints, format, title, description, ...field }) => ({
          ...field,
          // Version 1 takes a field with no type for text, and version 2 for anything. Only a constraint can tell.
          type: field.type ?? (constraints || categories || format ? "string" : "any"),
          format: format === "default" ? undefined : format?.replace(/^fmt:/, ""),
          groupChar: field.groupChar || undefined,
          constraints: categories ? { enum: categories, ...constraints } : constraints,
          title: title ?? undefined,
          description: description ?? undefined,
        })),
        missingValues: schema.missingValues ?? [""],
        fieldsMatch: schema.fieldsMatch,
        primaryKey: schema.primaryKey?.length ? schema.primaryKey : undefined,
        uniqueKeys: schema.uniqueKeys ?? [],
        foreignKeys: (schema.foreignKeys ?? []).map(({ fields, reference: { resource = "", ...reference } }) => ({
          fields,
          reference: { resource: resource === "self" ? "" : resource, fields: reference.fields },
        })),
      }),
  );
}

/** As a contract has it. */
export const TableSchema = tableSchema(true);
/** As a data package has it, whose annotations are the producer's own affair. */
export const PackageSchema = tableSchema(false);
