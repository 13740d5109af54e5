import { z } from "zod";
import type { Contract } from "../../contract/contract.ts";
import type { Schema } from "../../contract/table-schema.ts";
import { quoted } from "../../manifest/text.ts";
import { Field } from "../../rows/table-spec.ts";
import { checkableField, problemOf } from "./checkable.ts";
import { type Conversion, ConversionError, type Remains, statedIn } from "./losses.ts";

const FIELD_KEYS = [
  ...Object.keys(Field.shape).filter((key) => key !== "name" && key !== "constraints"),
  ...["categories", "title", "description", "personal"],
];
const Anything = z.unknown();
const Names = z.union([z.string(), z.array(z.string())]);

/** The entry of `tables` for a Table Schema of either version. */
export function tableFromTableSchema(document: Remains, files: string) {
  document.drop("$schema");
  const fields = document.each("fields").flatMap((field) => {
    const name = field.take("name", z.string());
    if (name === undefined) {
      field.loseAll("it has no name");
      return [];
    }
    const keys = Object.fromEntries(FIELD_KEYS.map((key) => [key, field.take(key, Anything)]));
    return [checkableField(name, keys, field.take("constraints", z.looseObject({})) ?? {}, field)];
  });

  const foreignKeys = document.each("foreignKeys").flatMap((key) => {
    const reference = key.inside("reference");
    if (["", "self", undefined].includes(reference.take("resource", z.string()))) {
      const own = { fields: key.take("fields", Names), reference: { fields: reference.take("fields", Names) } };
      const problem = problemOf({ fields, foreignKeys: [own] });
      if (problem === undefined) return [own];
      key.loseAll(problem);
    } else key.loseAll("it refers to another table, which this file does not describe");
    return [];
  });

  const schema: Record<string, unknown> = { fields, ...(foreignKeys.length > 0 && { foreignKeys }) };
  for (const key of ["missingValues", "fieldsMatch", "primaryKey", "uniqueKeys"]) {
    const value = document.take(key, Anything);
    const problem = value === undefined ? undefined : problemOf({ ...schema, [key]: value });
    if (problem === undefined) schema[key] = value;
    else document.lose(key, problem);
  }
  return {
    files,
    name: document.take("name", z.string()),
    description: document.take("description", z.string()),
    schema,
  };
}

/** A Table Schema describes one table, so a contract with several needs `name`. */
export function exportTableSchema(contract: Contract, name?: string): Conversion {
  const described = contract.tables.filter(({ schema }) => schema);
  const [table, another] = described.filter((each) => name === undefined || each.name === name);
  if (!table?.schema || another) {
    if (described.length === 0) throw new ConversionError("it has no table with a schema");
    throw new ConversionError(`choose a table with --table: ${described.map((each) => quoted(each.name)).join(", ")}`);
  }

  const remains = statedIn(contract);
  for (const [index, each] of remains.each("tables").entries()) {
    if (contract.tables[index] === table) each.drop("name", "description", "schema");
    else each.loseAll("a Table Schema describes one table");
  }
  const document = {
    $schema: "https://datapackage.org/profiles/2.0/tableschema.json",
    name: table.name === table.files.join(", ") ? undefined : table.name,
    description: table.description,
    ...standardised(table.schema, remains.child(`tables[${contract.tables.indexOf(table)}].schema`, {})),
  };
  return { text: `${JSON.stringify(document, null, 2)}\n`, lost: remains.losses("Table Schema has no place for it") };
}

/** The standard wants a list left out where it would be empty. */
function standardised({ fields, fieldsMatch, uniqueKeys, foreignKeys, ...rest }: Schema, remains: Remains) {
  // The standard's text has both of these, and its JSON Schema, which other tools check against, refuses them.
  const refused = "the JSON Schema of Table Schema 2.0 refuses it";
  if (fieldsMatch !== undefined) remains.lose("fieldsMatch", refused);
  const typed = fields.map((field, index): Schema["fields"][number] => {
    if (field.type !== "list") return field;
    remains.lose(`fields[${index}].type`, `${refused}, so the field is a string, with no limits on its length`);
    const { minLength: _, maxLength: __, ...constraints } = field.constraints ?? {};
    return { ...field, type: "string", constraints };
  });
  const keys = foreignKeys.map(({ fields, reference }) => ({
    fields,
    reference: { ...reference, resource: reference.resource || undefined },
  }));
  return {
    fields: typed.map((field) => ({
      ...field,
      constraints: field.constraints && { ...field.constraints, enum: enumOf(field) },
    })),
    ...rest,
    ...(uniqueKeys.length > 0 && { uniqueKeys }),
    ...(keys.length > 0 && { foreignKeys: keys }),
  };
}

/** The standard wants distinct values of one type, and text will do for any field. */
function enumOf({ type, constraints }: Field) {
  const values = constraints?.enum;
  const native = { integer: "number", number: "number", year: "number", boolean: "boolean" };
  const isNative = Object.entries(native).some(
    ([name, kind]) => name === type && values?.every((value) => typeof value === kind),
  );
  return values && [...new Set(isNative ? values : values.map(String))];
}
