import { z } from "zod";

export const RevisionState = z.enum([
  "waiting",
  "checking",
  "refetching",
  "released",
  "quarantined",
  "rejected",
  "superseded",
  "recalled",
]);
export type RevisionState = z.infer<typeof RevisionState>;

/** One row of `smartrun status`. It follows the delivery's item, and decides nothing. */
export const Revision = z.object({
  id: z.string(),
  source: z.string(),
  /** The manifest's landing key; null for a folder's unlisted files. */
  manifest: z.string().nullable(),
  folder: z.string(),
  revision: z.number(),
  state: RevisionState,
  summary: z.string(),
  files: z.number(),
  openedAt: z.iso.datetime(),
  updatedAt: z.iso.datetime(),
  /** The sequence of the record that judged it. */
  judgement: z.number().optional(),
  incident: z.string().optional(),
  /** The key of its report in the quarantine bucket; `Report` is the shape. */
  report: z.string().optional(),
  /** The key of its receipt in the verified bucket. */
  receipt: z.string().optional(),
  /** The delivery's commit that last changed this row, so that a repeated older one changes nothing. */
  commit: z.number(),
});
export type Revision = z.infer<typeof Revision>;

export const Incident = z.object({
  id: z.string(),
  source: z.string(),
  /** The id of the revision that opened it. */
  delivery: z.string(),
  state: z.enum(["open", "escalated", "closed"]),
  summary: z.string(),
  openedAt: z.iso.datetime(),
  updatedAt: z.iso.datetime(),
  commit: z.number(),
});
export type Incident = z.infer<typeof Incident>;
