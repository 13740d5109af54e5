import type { Contract } from "../contract/contract.ts";
import type { Schema } from "../contract/table-schema.ts";
import { fingerprint } from "../digest/fingerprint.ts";
import { folded } from "../rows/column-names.ts";
import { mayShowValues } from "./table-for.ts";

const HASHED = /^hidden:[0-9a-f]{16}$/;

/**
 * In a file that has no header, or has lost a line break, cells stand where names should.
 * So where values are kept back, so is every column name that the contract or the schema does not itself spell.
 */
export function hidesName(contract: Contract, schema?: Schema): (name: string) => boolean {
  if (mayShowValues(contract, undefined, schema)) return () => false;
  const fields = [schema, ...contract.tables.map((table) => table.schema)].flatMap((each) => each?.fields ?? []);
  const ruled = contract.rules.flatMap((rule) => ("column" in rule && rule.column ? rule.column : []));
  const declared = new Set([...fields.map(({ name }) => name), ...ruled].map(folded));
  return (name) => !declared.has(folded(name));
}

export function isHashed(name: string): boolean {
  return HASHED.test(name);
}

/** What a profile keeps of a hidden name. A hash is its own hash, so history outlasts a change in what is hidden. */
export function hashedName(name: string, { source }: Contract): string {
  return isHashed(name) ? name : `hidden:${fingerprint([source, folded(name)]).slice(0, 16)}`;
}
