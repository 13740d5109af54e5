import type { Contract } from "../contract/contract.ts";
import { type RuleOf, rulesOf } from "../contract/rules.ts";
import type { Schema } from "../contract/table-schema.ts";
import { quoted } from "../manifest/text.ts";
import { folded } from "../rows/column-names.ts";
import { MAX_SAMPLES } from "../rows/failure-log.ts";
import type { TableResult } from "../rows/table-result.ts";
import type { FieldType } from "../rows/table-spec.ts";
import { type Finding, failure, warning } from "./finding.ts";
import { hashedName, hidesName, isHashed } from "./hidden-names.ts";
import { holdsFor, ruledBy } from "./tune.ts";

export interface Column {
  readonly name: string;
  readonly type: FieldType;
}

type Kind = NonNullable<RuleOf<"schema-drift">["change"]>;

interface Change {
  readonly kind: Kind;
  readonly before?: Column;
  readonly after?: Column;
}

/** What a file's columns are compared with. */
interface Baseline {
  readonly title: string;
  readonly columns: readonly Column[];
  readonly schema?: Schema;
}

interface Naming {
  isHidden(column: Column): boolean;
  /** Its name or, where that is hidden, its position. */
  label(column: Column): string;
}

const KINDS: readonly Kind[] = ["removed", "renamed", "retyped", "added"];
const MAX_NAMED = 20;
const MAX_SAMPLE_CHARACTERS = 200;

export function driftFromSchema(file: string, schema: Schema, result: TableResult, contract: Contract): Finding[] {
  const { fields, fieldsMatch } = schema;
  const mayHaveMore = fieldsMatch === "subset" || fieldsMatch === "partial";
  const mayHaveFewer = fieldsMatch === "superset" || fieldsMatch === "partial";
  const keyed = [
    ...(schema.primaryKey ?? []),
    ...fields.filter((field) => field.constraints?.required).map(({ name }) => name),
  ];
  const present = new Set(result.columns.map(({ name }) => folded(name)));
  const wanted = fields.filter(({ name }) => !mayHaveFewer || keyed.includes(name) || present.has(folded(name)));
  const mistyped = new Set(result.failures.flatMap(({ check, column }) => (check === "type" ? column : [])));

  const changes = changesBetween(wanted.length > 0 ? wanted : fields, result.columns).filter(({ kind, before }) =>
    kind === "retyped" ? mistyped.has(before?.name) : kind !== "added" || !mayHaveMore,
  );
  return findingsOf(file, changes, { title: "its schema", columns: fields, schema }, result.columns, contract);
}

export function driftFromLast(
  file: string,
  profiled: readonly Column[],
  columns: readonly Column[],
  contract: Contract,
): Finding[] {
  const names = new Map(columns.map(({ name }) => [hashedName(name, contract), name]));
  const last = profiled.map(({ name, type }) => ({ name: names.get(name) ?? name, type }));
  // A column of numbers may happen to hold only whole ones.
  const changes = changesBetween(last, columns).filter(
    ({ kind, before, after }) => kind !== "retyped" || !(isNumeric(before?.type) && isNumeric(after?.type)),
  );
  return findingsOf(file, changes, { title: "the last release", columns: last }, columns, contract);
}

export function isNumeric(type: FieldType | undefined): boolean {
  return type === "integer" || type === "number";
}

/** A column that stands where another has gone counts as that one, renamed. */
function changesBetween(old: readonly Column[], columns: readonly Column[]): Change[] {
  const known = new Set(old.map(({ name }) => folded(name)));
  const spelt = new Set(old.map(({ name }) => name.trim()));
  // A column spelt just as one of the old is that one, and cannot also stand for its twin in another letter case.
  const keyOf = ({ name }: Column) => (spelt.has(name.trim()) ? `=${name.trim()}` : `~${folded(name)}`);
  const found = new Map(columns.toReversed().map((column) => [keyOf(column), column]));
  const added = new Set(columns.filter(({ name }) => folded(name) !== "" && !known.has(folded(name))));
  const changes = old.flatMap((before, index): Change[] => {
    const after = found.get(keyOf(before)) ?? found.get(`~${folded(before.name)}`);
    if (after) {
      const isSame = before.type === after.type || before.type === "any" || after.type === "any";
      return isSame ? [] : [{ kind: "retyped", before, after }];
    }
    const inPlace = columns[index];
    return [
      inPlace && added.delete(inPlace) ? { kind: "renamed", before, after: inPlace } : { kind: "removed", before },
    ];
  });
  return changes.concat(Array.from(added, (after) => ({ kind: "added", after })));
}

function findingsOf(
  file: string,
  changes: readonly Change[],
  baseline: Baseline,
  columns: readonly Column[],
  contract: Contract,
): Finding[] {
  const { rules } = contract;
  const { title, columns: old } = baseline;
  const naming = namingOf(baseline, columns, contract);
  const remedy = baseline.schema ? "change the schema" : "give the table a schema with the new columns";
  const typed = (column: Column) => `${naming.label(column)} (${column.type})`;
  const ruled = (kind: Kind, finding: Finding) => {
    const rule = rulesOf(rules, "schema-drift").find((each) => (each.change ?? kind) === kind && holdsFor(each, file));
    return rule ? ruledBy(rule, finding) : finding;
  };
  const known = new Set(old.map(({ name }) => folded(name)));
  if (old.length > 0 && !columns.some(({ name }) => known.has(folded(name)))) {
    // What was taken for the header may be a record, so it is not repeated.
    const finding = failure("schema-drift", {
      file,
      message: `${file} has none of the columns of ${title}: ${some(old.map(naming.label))}.`,
      nextStep:
        "Check that it is the right file, and has a header. If it has none by design, state dialect.headerRows.",
    });
    return [ruled("removed", finding)];
  }

  return KINDS.flatMap((kind) => {
    const ofKind = changes.filter((change) => change.kind === kind);
    const [first] = ofKind;
    if (!first) return [];
    const side = (pick: "before" | "after") =>
      some(ofKind.flatMap(({ [pick]: column }) => (column ? typed(column) : [])));
    const only = ofKind.length === 1 ? (first.before ?? first.after) : undefined;
    const finding = (kind === "added" ? warning : failure)("schema-drift", {
      file,
      ...(only && !naming.isHidden(only) && { column: only.name }),
      ...hiddenSamples(ofKind, naming),
      ...(first.before && { expected: side("before") }),
      ...(first.after && { actual: side("after") }),
      message: `Against ${title}, ${file} has ${kind} ${some(ofKind.map((change) => described(change, naming)))}.`,
      nextStep: `Ask the producer whether the change is meant. If it is, ${remedy} for the next delivery.`,
    });
    return ruled(kind, finding);
  });
}

function described({ kind, before, after }: Change, { isHidden, label }: Naming): string {
  if (!before || !after) return [before, after].flatMap((column) => (column ? label(column) : [])).join();
  if (kind === "retyped") return `${label(isHidden(before) ? after : before)} from ${before.type} to ${after.type}`;
  if (!isHidden(after)) return `${label(before)} to ${label(after)}`;
  return isHidden(before) ? label(after) : `${label(before)} (${label(after)})`;
}

function namingOf({ columns: old, schema }: Baseline, columns: readonly Column[], contract: Contract): Naming {
  const hides = hidesName(contract, schema);
  const isHidden = ({ name }: Column) => isHashed(name) || hides(name);
  const positions = new Map(
    [old, columns].flatMap((side) => side.map((column, index) => [column, index + 1] as const)),
  );
  return { isHidden, label: (column) => (isHidden(column) ? `column ${positions.get(column)}` : quoted(column.name)) };
}

/** The text of hidden names, which is guarded as cell values are. */
function hiddenSamples(changes: readonly Change[], { isHidden }: Naming): Pick<Finding, "samples" | "sensitive"> {
  const samples = changes
    .flatMap(({ after }) => (after && isHidden(after) ? after.name : []))
    .slice(0, MAX_SAMPLES)
    .map((name) => ({ line: 1, value: name.slice(0, MAX_SAMPLE_CHARACTERS) }));
  return samples.length > 0 ? { samples, sensitive: true } : {};
}

function some(items: readonly string[]): string {
  const more = items.length > MAX_NAMED ? ` and ${items.length - MAX_NAMED} more` : "";
  return items.slice(0, MAX_NAMED).join(", ") + more;
}
