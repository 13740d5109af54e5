import { z } from "zod";
import { Digests } from "../digest/algorithms.ts";
import { Composite } from "../digest/composite.ts";
import { Dialect } from "../table/counting.ts";

export const Metadata = z.record(z.string(), z.json());
export type Metadata = z.infer<typeof Metadata>;

/** What a manifest says of one file. */
export const Claim = z.object({
  /** Relative to the source's prefix, and never outside it. */
  path: z.string(),
  /** Other spellings under which the file may have landed; at most ten. */
  otherPaths: z.array(z.string()).optional(),
  /** A sidecar's entry that names another file than the sidecar's own name does. */
  namesOther: z.literal(true).optional(),
  digests: Digests,
  /** A multipart ETag or a composite checksum. */
  composite: Composite.optional(),
  size: z.number().optional(),
  records: z.number().optional(),
  dialect: Dialect.optional(),
  /** The key of its schema among the manifest's own. */
  table: z.string().optional(),
  sourceUrl: z.string().optional(),
  metadata: Metadata.optional(),
  /** For a file that is not payload. A bag's `tag` files are released with it; a `control` file is only checked. */
  role: z.enum(["tag", "control"]).optional(),
});
export type Claim = z.infer<typeof Claim>;
