import { z } from "zod";

/** When the sweep should send for an item. Messages only hurry what a timer would bring about anyway. */
export const Timer = z.object({
  dueAt: z.number(),
  /** How often the sweep has sent for the item since work on it last ended well. */
  nudges: z.number(),
});
export type Timer = z.infer<typeof Timer>;

export function timerAt(dueAt: number): Timer {
  return { dueAt: Math.ceil(dueAt), nudges: 0 };
}
