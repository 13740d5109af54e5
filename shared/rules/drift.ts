import type { Contract } from "../contract/contract.ts";
import { type RuleOf, rulesOf } from "../contract/rules.ts";
import type { Schema } from "../contract/table-schema.ts";
import { quoted } from "../manifest/text.ts";
import { folded } from "../rows/column-names.ts";
import type { TableResult } from "../rows/table-result.ts";
import type { FieldType } from "../rows/table-spec.ts";
import { type Finding, failure, warning } from "./finding.ts";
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

const KINDS: readonly Kind[] = ["removed", "renamed", "retyped", "added"];
const MAX_NAMED = 20;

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
  return findingsOf(file, changes, "its schema", fields, result.columns, contract);
}

export function driftFromLast(
  file: string,
  last: readonly Column[],
  columns: readonly Column[],
  contract: Contract,
): Finding[] {
  // A column of numbers may happen to hold only whole ones.
  const changes = changesBetween(last, columns).filter(
    ({ kind, before, after }) => kind !== "retyped" || !(isNumeric(before?.type) && isNumeric(after?.type)),
  );
  return findingsOf(file, changes, "the last release", last, columns, contract);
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
  baseline: string,
  old: readonly Column[],
  columns: readonly Column[],
  { rules }: Contract,
): Finding[] {
  const ruled = (kind: Kind, finding: Finding) => {
    const rule = rulesOf(rules, "schema-drift").find((each) => (each.change ?? kind) === kind && holdsFor(each, file));
    return rule ? ruledBy(rule, finding) : finding;
  };
  const known = new Set(old.map(({ name }) => folded(name)));
  if (old.length > 0 && !columns.some(({ name }) => known.has(folded(name)))) {
    // What was taken for the header may be a record, so it is not repeated.
    const finding = failure("schema-drift", {
      file,
      message: `${file} has none of the columns of ${baseline}: ${some(old.map(({ name }) => quoted(name)))}.`,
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
    const finding = (kind === "added" ? warning : failure)("schema-drift", {
      file,
      ...(ofKind.length === 1 && { column: (first.before ?? first.after)?.name }),
      ...(first.before && { expected: side("before") }),
      ...(first.after && { actual: side("after") }),
      message: `Against ${baseline}, ${file} has ${kind} ${some(ofKind.map(described))}.`,
      nextStep: "Ask the producer whether the change is meant. If it is, change the contract or release the delivery.",
    });
    return ruled(kind, finding);
  });
}

function described({ kind, before, after }: Change): string {
  const [was, is] = [quoted(before?.name ?? ""), quoted(after?.name ?? "")];
  if (kind === "retyped") return `${was} from ${before?.type} to ${after?.type}`;
  if (kind === "renamed") return `${was} to ${is}`;
  return kind === "added" ? is : was;
}

function typed({ name, type }: Column): string {
  return `${quoted(name)} (${type})`;
}

function some(items: readonly string[]): string {
  const more = items.length > MAX_NAMED ? ` and ${items.length - MAX_NAMED} more` : "";
  return items.slice(0, MAX_NAMED).join(", ") + more;
}
