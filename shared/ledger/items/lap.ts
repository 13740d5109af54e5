import { z } from "zod";

/** How far the sweep has come on its way round the landing bucket. */
export const Lap = z.object({ startedAt: z.number(), after: z.string().optional() });
export type Lap = z.infer<typeof Lap>;
