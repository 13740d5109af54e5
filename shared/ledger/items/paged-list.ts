import { z } from "zod";

/** Names a list that is too big for an item, and is kept as immutable pages in the work bucket. */
export const PagedList = z.object({
  name: z.string(),
  pages: z.number(),
  count: z.number(),
  /** Chains the pages' hashes, so that a record's own hash covers them. */
  digest: z.string(),
});
export type PagedList = z.infer<typeof PagedList>;
