import { z } from "zod";
import { Schema } from "../contract/table-schema.ts";
import { TableFormat } from "../table/counting.ts";

/** The schemas that a manifest gives its own tables, by the names that its claims and foreign keys use. */
export const ManifestSchemas = z.record(
  z.string(),
  z.object({
    schema: Schema,
    format: TableFormat,
    encoding: z.string().optional(),
    /** Its fields that other tables' foreign keys refer to. */
    referred: z.array(z.array(z.string())),
  }),
);
export type ManifestSchemas = z.infer<typeof ManifestSchemas>;
