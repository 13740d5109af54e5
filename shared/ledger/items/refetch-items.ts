import { z } from "zod";

/** The requests made for one path of one manifest version, across revisions. */
export const Attempts = z.object({
  path: z.string(),
  attempts: z.array(
    z.object({
      at: z.iso.datetime(),
      outcome: z.enum(["replaced", "wrong-content", "failed"]),
      detail: z.string(),
      /** What tells one wrong answer from another. */
      received: z.string().optional(),
    }),
  ),
  notBefore: z.number(),
  /** Why no more requests will be made. */
  gaveUp: z.string().optional(),
});
export type Attempts = z.infer<typeof Attempts>;

/** The re-fetch workflow's signs of life, and its result, for one revision. */
export const RefetchStatus = z.object({
  launch: z.number(),
  rounds: z.number(),
  seenAt: z.number(),
  /** With no new sign by then, the execution has died. */
  aliveUntil: z.number(),
  /** Set by a last round. `gaveUp` gives the reason for one file, where any was not replaced. */
  result: z.object({ gaveUp: z.string().optional() }).optional(),
});
export type RefetchStatus = z.infer<typeof RefetchStatus>;
