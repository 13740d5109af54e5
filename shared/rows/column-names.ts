import type { Field } from "./table-spec.ts";

/** Two names that fold to the same are one column. */
export function folded(name: string): string {
  return name.trim().normalize("NFC").toLowerCase();
}

/** Finds the field that a header names: by its exact name if there is one, and else in any letter case. */
export function fieldFinder(fields: readonly Field[]): (name: string) => Field | undefined {
  const exact = new Map(fields.map((field) => [field.name, field]));
  const loose = new Map(fields.map((field) => [folded(field.name), field]));
  return (name) => exact.get(name.trim()) ?? loose.get(folded(name));
}
