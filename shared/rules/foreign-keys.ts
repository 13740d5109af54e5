import type { Contract } from "../contract/contract.ts";
import type { ForeignKey } from "../contract/table-schema.ts";
import type { ManifestSchemas } from "../manifest/schemas.ts";
import { quoted } from "../manifest/text.ts";
import { MAX_SAMPLES } from "../rows/failure-log.ts";
import type { RowFailure, TableResult } from "../rows/table-result.ts";
import type { DeliveryFile } from "./delivery-file.ts";
import type { Finding } from "./finding.ts";
import { rowsUnchecked } from "./judge-table.ts";
import { rowFindings } from "./row-findings.ts";
import { type Held, heldTo } from "./table-for.ts";

/** Of all the tables referred to in one delivery, together. A function of 1,769 MB judges three deliveries at once. */
const MAX_TARGET_MIB = 256;
/** What a value costs beyond its characters, which take up to two bytes each: a string and an entry in a set. */
const VALUE_OVERHEAD_BYTES = 64;
const MAX_SAMPLE_CHARACTERS = 200;

type Kept = TableResult["keptKeys"][number];
/** The values that a key may refer to, or why they are not known. */
type Target = Set<string> | string;

interface Delivery {
  readonly files: () => AsyncIterable<DeliveryFile>;
  readonly contract: Contract;
  readonly schemas: ManifestSchemas | undefined;
  readonly isPart: boolean;
}

export async function* judgeForeignKeys(delivery: Delivery): AsyncIterable<Finding> {
  const { files, contract, schemas = {} } = delivery;
  if (![...contract.tables, ...Object.values(schemas)].some(({ schema }) => schema?.foreignKeys.length)) return;
  const targets = await targetsOf(delivery);

  for await (const { claim, table } of files()) {
    const held = heldTo(claim, contract, schemas);
    if (!table || !held?.schema?.foreignKeys.length) continue;
    const result = await table();
    const failures: RowFailure[] = [];
    for (const key of held.schema.foreignKeys) {
      const { resource, fields } = key.reference;
      const referring = keptOf(key.fields, held, result);
      if (!referring?.values.length || (delivery.isPart && resource !== "")) continue;
      const target =
        resource === ""
          ? joined(new Set(), claim.path, wholeKey(fields, held, result))
          : (targets.get(targetKey(held.owner, resource, fields)) ??
            `the delivery has no file of ${quoted(resource)} under that schema`);
      if (typeof target !== "string") failures.push(...orphansOf(key, referring, target));
      else yield rowsUnchecked(claim.path, `${quoted(key.fields.join(","))} refers to other rows, and ${target}`);
    }
    yield* rowFindings(claim.path, { ...result, failures }, held, contract);
  }
}

/** A table of several files is referred to as one. */
async function targetsOf({ files, contract, schemas }: Delivery): Promise<Map<string, Target>> {
  const referred = new Set([
    ...contract.tables
      .flatMap(({ schema }) => schema?.foreignKeys ?? [])
      .map(({ reference }) => targetKey("contract", reference.resource, reference.fields)),
    ...Object.entries(schemas ?? {}).flatMap(([name, own]) =>
      own.referred.map((key) => targetKey("manifest", name, key)),
    ),
  ]);
  const targets = new Map<string, Target>();
  let bytes = 0;
  for await (const { claim, table } of files()) {
    const held = heldTo(claim, contract, schemas);
    const keys = held?.spec.keptKeys.filter((fields) => referred.has(targetKey(held.owner, held.name, fields))) ?? [];
    if (!held || keys.length === 0) continue;
    const result = await table?.();
    for (const fields of keys) {
      const key = targetKey(held.owner, held.name, fields);
      const kept = result && wholeKey(fields, held, result);
      for (const value of kept?.values ?? []) bytes += 2 * value.length + VALUE_OVERHEAD_BYTES;
      const tooMany =
        bytes > MAX_TARGET_MIB * 2 ** 20 && `the delivery has more than ${MAX_TARGET_MIB} MiB of values to refer to`;
      targets.set(key, tooMany || joined(targets.get(key) ?? new Set(), claim.path, kept));
    }
  }
  return targets;
}

function targetKey(owner: Held["owner"], table: string, fields: readonly string[]): string {
  return JSON.stringify([owner, table, fields]);
}

function keptOf(fields: readonly string[], { spec }: Held, { keptKeys }: TableResult): Kept | undefined {
  return keptKeys[spec.keptKeys.findIndex((key) => JSON.stringify(key) === JSON.stringify(fields))];
}

/** Against a part of the values, rows that are right would be blamed. */
function wholeKey(fields: readonly string[], held: Held, result: TableResult): Kept | undefined {
  const kept = keptOf(fields, held, result);
  return kept?.incomplete ? undefined : kept;
}

function joined(target: Target, file: string, kept: Kept | undefined): Target {
  if (typeof target === "string") return target;
  if (!kept) return `the keys of ${file} could not all be read`;
  for (const value of kept.values) target.add(value);
  return target;
}

function orphansOf(
  { fields, reference }: ForeignKey,
  { values, lines, counts }: Kept,
  target: Set<string>,
): RowFailure[] {
  const place = reference.resource === "" ? "the same file" : quoted(reference.resource);
  const cause = `is not among the values of ${quoted(reference.fields.join(","))} in ${place}`;
  const orphans: RowFailure = { check: "foreign-key", column: fields.join(","), cause, count: 0, samples: [] };
  for (const [index, value] of values.entries()) {
    if (target.has(value)) continue;
    orphans.count += counts[index] ?? 1;
    if (orphans.samples.length < MAX_SAMPLES)
      orphans.samples.push({ line: lines[index] ?? 0, value: value.slice(0, MAX_SAMPLE_CHARACTERS) });
  }
  return orphans.count > 0 ? [orphans] : [];
}
