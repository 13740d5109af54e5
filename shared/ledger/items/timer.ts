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

/** Work that was sent for this often, and never ended well, is stuck. */
export const STUCK_AFTER_NUDGES = 5;

/** The extra pause before stuck work is tried again: it doubles from a minute to an hour. */
export function stuckPauseMs(nudges: number): number {
  return nudges <= STUCK_AFTER_NUDGES ? 0 : Math.min(2 ** (nudges - STUCK_AFTER_NUDGES - 1), 60) * 60_000;
}
