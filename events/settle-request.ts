import { z } from "zod";

/** Hurries a delivery that has been woken. Losing it costs only time. */
export const SettleRequest = z.object({ delivery: z.string().regex(/^[0-9a-f]{20}$/) });
export type SettleRequest = z.infer<typeof SettleRequest>;
