import type { DocumentPath } from "../manifest/document.ts";
import { quoted } from "../manifest/text.ts";
import { problemsOf } from "../rows/spec-problems.ts";
import { Field, type TableSpec } from "../rows/table-spec.ts";
import type { Problem } from "./problems.ts";
import type { Schema } from "./table-schema.ts";

/** What the shape of a schema does not show. `schemaOf` gives the schema of a table that a foreign key names. */
export function* schemaProblems(
  schema: Schema,
  dateOrder: TableSpec["dateOrder"],
  schemaOf: (resource: string) => Schema | undefined,
): Iterable<Problem> {
  const seen = new Set<string>();
  for (const [index, field] of schema.fields.entries()) {
    const path = ["fields", index];
    if (seen.has(field.name)) yield { path, cause: `has the field ${quoted(field.name)} twice` };
    seen.add(field.name);
    const alone = { fields: [Field.parse(field)], missingValues: schema.missingValues, dateOrder };
    for (const cause of problemsOf({ format: "csv", ...alone, uniqueKeys: [], keptKeys: [], comparisons: [] })) {
      yield { path, cause: `cannot be checked. ${cause.replace(/\.$/, "")}` };
    }
  }

  yield* strangers(schema.primaryKey ?? [], schema, ["primaryKey"]);
  for (const [index, key] of schema.uniqueKeys.entries()) {
    const path = ["uniqueKeys", index];
    if (key.length === 0) yield { path, cause: "has a key of no fields" };
    yield* strangers(key, schema, path);
  }
  for (const [index, { fields, reference }] of schema.foreignKeys.entries()) {
    const path = ["foreignKeys", index];
    if (fields.length === 0 || fields.length !== reference.fields.length) {
      yield { path, cause: `has a key that maps ${fields.length} fields to ${reference.fields.length}` };
    }
    yield* strangers(fields, schema, [...path, "fields"]);
    const referred = reference.resource === "" ? schema : schemaOf(reference.resource);
    if (referred) yield* strangers(reference.fields, referred, [...path, "reference", "fields"]);
  }
}

/** A problem for each name that is no field of the schema. */
export function strangers(names: readonly string[], schema: Schema | undefined, path: DocumentPath): Problem[] {
  return names
    .filter((name) => !schema?.fields.some((field) => field.name === name))
    .map((name) => ({ path, cause: `names ${quoted(name)}, which is not a field of the table's schema` }));
}
