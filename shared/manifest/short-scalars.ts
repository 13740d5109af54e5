import type { Metadata } from "./claim.ts";

const MAX_METADATA_FIELDS = 24;
const MAX_METADATA_CHARACTERS = 256;

/** Schemas, licences and long prose describe the data set, and would be repeated in every record of it. */
export function shortScalars(fields: [string, unknown][]): Metadata {
  const isShort = (text: string) => text.length <= MAX_METADATA_CHARACTERS;
  const kept = fields.flatMap(([key, value]) => {
    const isScalar =
      typeof value === "boolean" ||
      (typeof value === "number" && Number.isFinite(value)) ||
      (typeof value === "string" && isShort(value));
    return isScalar && isShort(key) ? [[key, value] as const] : [];
  });
  return Object.fromEntries(kept.slice(0, MAX_METADATA_FIELDS));
}
