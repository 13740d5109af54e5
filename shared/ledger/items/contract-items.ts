import { z } from "zod";

const Act = z.object({
  at: z.iso.datetime(),
  via: z.enum(["deployment", "publish"]),
  /** Null where a deployment did not say. */
  by: z.string().nullable(),
  reason: z.string().nullable(),
});
export type Act = z.infer<typeof Act>;

/** The immutable entry for one change of a source's contract. */
export const ContractChange = Act.extend({
  source: z.string(),
  /** From 1, for each source. */
  sequence: z.number(),
  /** Null where the source was left with no contract. */
  version: z.string().nullable(),
});
export type ContractChange = z.infer<typeof ContractChange>;

const Standing = z.object({
  source: z.string(),
  /** Of its latest change. */
  sequence: z.number(),
  current: z.object({ version: z.string(), prefix: z.string(), published: z.boolean() }).nullable(),
  /** The version in the latest deployment. */
  deployed: z.string().nullable(),
});
export type Standing = z.infer<typeof Standing>;

/** Every source's current version, in one item, so that one read gives a set of contracts that held together. */
export const CurrentContracts = z.object({
  /** Rises by one with each act. */
  acts: z.number(),
  sources: z.array(Standing),
  /** The ids of the last few deployments, newest first. */
  deployments: z.array(z.string()),
  /** The latest act, until each source that it changed has its entry. */
  unwritten: z.object({ act: Act, sources: z.array(z.string()) }).optional(),
});
export type CurrentContracts = z.infer<typeof CurrentContracts>;
