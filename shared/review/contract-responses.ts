// What the review API answers about contracts.
import { z } from "zod";
import { ContractChange } from "../ledger/items/contract-items.ts";
import { Finding, Verdict } from "../rules/finding.ts";
import { DeliveryRow } from "./responses.ts";

/** Of a request with a contract and its attachments. Lambda takes 6 MB, after API Gateway has escaped it. */
export const MAX_BODY_BYTES = 2 * 1024 ** 2;
export const MAX_REPLAYS_PER_REQUEST = 10;

export const Publication = z.object({
  source: z.string(),
  version: z.string(),
  previous: z.string().nullable(),
  /** False where this version was published already. */
  changed: z.boolean(),
});
export type Publication = z.infer<typeof Publication>;

/** Newest first. */
export const ContractHistory = z.object({ changes: z.array(ContractChange), next: z.string().optional() });
export type ContractHistory = z.infer<typeof ContractHistory>;

const Column = z.object({ name: z.string(), type: z.string() });

export const SchemaVersion = z.object({
  table: z.string(),
  version: z.number(),
  columns: z.array(Column),
  /** The delivery in which it was first seen. */
  id: z.string(),
  at: z.string(),
  /** Against the table's version before; null for its first. */
  changes: z
    .object({
      added: z.array(Column),
      removed: z.array(Column),
      retyped: z.array(z.object({ name: z.string(), from: z.string(), to: z.string() })),
      reordered: z.boolean(),
    })
    .nullable(),
});
export type SchemaVersion = z.infer<typeof SchemaVersion>;

/** By table, oldest first. */
export const SchemaHistory = z.object({ schemas: z.array(SchemaVersion) });

export const Replay = z.object({
  delivery: DeliveryRow,
  was: Verdict,
  would: z.enum([...Verdict.options, "unknown"]),
  /** The first few under the new contract. */
  findings: z.array(Finding),
  /** Why it is unknown. */
  why: z.string().optional(),
});
export type Replay = z.infer<typeof Replay>;

/** Newest first. Even an empty page can have a `next`. */
export const ReplayPage = z.object({ source: z.string(), replays: z.array(Replay), next: z.string().optional() });
export type ReplayPage = z.infer<typeof ReplayPage>;
