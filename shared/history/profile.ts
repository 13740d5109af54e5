import { z } from "zod";
import { FieldType } from "../rows/table-spec.ts";

const Volume = z.object({
  files: z.number(),
  bytes: z.number(),
  /** Of the files that were counted, if any were. */
  records: z.number().optional(),
  /** The same for the same files' bytes, under any names and in any order. */
  content: z.string(),
});
export type Volume = z.infer<typeof Volume>;

const ColumnProfile = z.object({ name: z.string(), emptyShare: z.number(), mean: z.number().optional() });
export type ColumnProfile = z.infer<typeof ColumnProfile>;

/** What later deliveries are compared with. It is under 32 KB, and has no cell value. */
export const Profile = Volume.extend({
  /** By the name of the contract's table, as are `schemas` and `columns`. */
  tables: z.record(z.string(), Volume),
  schemas: z.record(z.string(), z.array(z.object({ name: z.string(), type: FieldType }))),
  columns: z.record(z.string(), z.array(ColumnProfile)),
  /** How far each sequence has come: a number, or a day counted from 1970. */
  sequences: z.record(z.string(), z.number()),
});
export type Profile = z.infer<typeof Profile>;

export interface PastRelease {
  readonly id: string;
  /** In milliseconds since 1970. */
  readonly at: number;
  readonly profile: Profile;
}

/** Names are users' text, and may be those of an object's inherited properties. */
export function entryOf<T>(record: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.hasOwn(record, name) ? record[name] : undefined;
}

export function lastSchemaOf(table: string, history: readonly PastRelease[]): Profile["schemas"][string] | undefined {
  return history.map(({ profile }) => entryOf(profile.schemas, table)).find(Boolean);
}
