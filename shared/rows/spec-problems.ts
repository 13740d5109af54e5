import { cellTypeOf, SCALES } from "./cells/cell-type.ts";
import { Constraints } from "./cells/constraints.ts";
import type { Comparison, Field, TableSpec } from "./table-spec.ts";
import { encodingNamed } from "./text/transcoder.ts";

/** Sentences on whatever in a spec cannot be checked as it is written. */
export function problemsOf(spec: TableSpec): string[] {
  const { fields, encoding, sampleEvery, dialect } = spec;
  const byName = new Map(fields.map((field) => [field.name, field]));
  const lastPlace = new Map(fields.map(({ name }, index) => [name, index]));
  const unknown = (what: string, names: readonly string[]) =>
    names.filter((name) => !byName.has(name)).map((name) => `${what} names "${name}", which is not a field.`);
  const marks = (["delimiter", "quote", "escape", "comment"] as const).filter(
    (mark) => dialect?.[mark] !== undefined && !/^\p{ASCII}$/u.test(dialect[mark]),
  );
  const totals = [spec.header, spec.trailer].flatMap((control) => control?.totals.map(({ column }) => column) ?? []);

  return [
    ...fields
      .filter(({ name }, index) => lastPlace.get(name) !== index)
      .map(({ name }) => `Two fields are named "${name}".`),
    ...fields.flatMap((field) => fieldProblems(field, spec).map((problem) => `Field "${field.name}": ${problem}`)),
    ...unknown("The primary key", spec.primaryKey ?? []),
    ...unknown("A unique key", spec.uniqueKeys.flat()),
    ...unknown("A foreign key", spec.keptKeys.flat()),
    ...unknown("A control total", totals),
    ...spec.comparisons.flatMap((comparison) => [
      ...unknown(`The comparison "${comparison.name}"`, [comparison.left, comparison.right]),
      ...scaleProblems(comparison, byName.get(comparison.left), byName.get(comparison.right)),
    ]),
    ...marks.map((mark) => `The dialect's ${mark} must be one ASCII character.`),
    ...(encoding === undefined || encodingNamed(encoding) ? [] : [`The encoding "${encoding}" is not known.`]),
    ...(sampleEvery === undefined || (Number.isInteger(sampleEvery) && sampleEvery >= 1)
      ? []
      : ["A sample must be one record in a whole number of them."]),
  ];
}

function fieldProblems(field: Field, { dateOrder }: TableSpec): string[] {
  const { groupChar, decimalChar = groupChar === "." ? "," : ".", trueValues = [], falseValues = [] } = field;
  if (decimalChar === "" || /\d/.test(decimalChar + (groupChar ?? ""))) return ["decimalChar or groupChar is no mark."];
  if (groupChar === decimalChar) return ["groupChar and decimalChar must differ."];
  if (trueValues.some((value) => falseValues.includes(value))) return ["trueValues and falseValues share a value."];
  try {
    new Constraints(field, cellTypeOf(field, dateOrder));
    return [];
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    return [error.message];
  }
}

function scaleProblems({ name }: Comparison, left: Field | undefined, right: Field | undefined): string[] {
  if (!left || !right || SCALES[left.type] === SCALES[right.type]) return [];
  return [`The comparison "${name}" is between the types ${left.type} and ${right.type}, which have no common order.`];
}
