import { z } from "zod";

export const Algorithm = z.enum(["md5", "sha1", "sha256", "sha512"]);
export type Algorithm = z.infer<typeof Algorithm>;

/** Always lower-case hex, however the producer spelt them. */
export const Digests = z.partialRecord(Algorithm, z.string());
export type Digests = z.infer<typeof Digests>;
