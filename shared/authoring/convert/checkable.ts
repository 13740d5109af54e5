import { problemsIn } from "../../contract/problems.ts";
import { schemaProblems } from "../../contract/schema-problems.ts";
import { TableSchema } from "../../contract/table-schema.ts";
import type { Remains } from "./losses.ts";

type Keys = Readonly<Record<string, unknown>>;

export function problemOf(schema: Keys): string | undefined {
  const { data, error } = TableSchema.safeParse(schema);
  const [first] = data ? schemaProblems(data, undefined, () => undefined) : problemsIn(error, "the schema");
  return first?.cause;
}

/** A field with as many of its keys and constraints as Smartrun can check. The others are lost from `origin`. */
export function checkableField(name: string, keys: Keys, constraints: Keys, origin: Remains): Keys {
  const stated = (mapping: Keys) => Object.entries(mapping).filter(([, value]) => value !== undefined);
  const fieldOf = (kept: Keys, checks: Keys) => ({
    name,
    ...kept,
    ...(stated(checks).length > 0 && { constraints: checks }),
  });
  const whole = fieldOf(keys, constraints);
  if (problemOf({ fields: [whole] }) === undefined) return whole;

  function usable(mapping: Keys, within: (kept: Keys) => Keys): Keys {
    const kept: Record<string, unknown> = {};
    for (const [key, value] of stated(mapping)) {
      const problem = problemOf({ fields: [within({ ...kept, [key]: value })] });
      if (problem === undefined) kept[key] = value;
      else origin.lose(key, problem);
    }
    return kept;
  }
  const kept = usable(keys, (some) => fieldOf(some, {}));
  return fieldOf(
    kept,
    usable(constraints, (some) => fieldOf(kept, some)),
  );
}
