import { z } from "zod";

// Signs of life, for `smartrun doctor`. Nothing is decided by them.

export const LastSweep = z.object({ endedAt: z.number() });
export type LastSweep = z.infer<typeof LastSweep>;

/** What passed through the queues for one of the canary's landing keys. */
export const CanarySigns = z.object({
  /** S3's own event reached inspect, as against a request from the sweep. */
  eventCame: z.boolean(),
  /** On a manifest's key: each alert and event that its queue has accepted. */
  sent: z.array(z.object({ id: z.string(), type: z.string() })),
});
export type CanarySigns = z.infer<typeof CanarySigns>;

export const NO_SIGNS: CanarySigns = { eventCame: false, sent: [] };
