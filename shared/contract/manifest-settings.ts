import { z } from "zod";
import { algorithmCalled } from "../digest/algorithms.ts";
import { section } from "./section.ts";
import { byteSize, globs, text } from "./units.ts";

/** The heading under which a spreadsheet manifest gives each part of a claim. */
const Columns = section({
  path: text.optional(),
  digest: text.optional(),
  algorithm: text.optional(),
  size: text.optional(),
  records: text.optional(),
  url: text.optional(),
});

const AlgorithmName = text.transform((label, context) => {
  const algorithm = algorithmCalled(label);
  if (algorithm) return algorithm;
  context.issues.push({ code: "custom", message: "must name a known algorithm, such as sha256 or md5", input: label });
  return z.NEVER;
});

export const ManifestSettings = section({
  files: globs.default([]),
  columns: Columns.default({}),
  /** Of digests that have no label of their own. */
  algorithm: AlgorithmName.optional(),
  /** In bytes: the parts that multipart ETags and composite checksums were made of. */
  partSize: byteSize().optional(),
  from: z.literal("objects", { error: "must be objects, or be left out" }).optional(),
  marker: text.regex(/^[^/\\*]+$/, "must be a file name, such as _SUCCESS, with no folder or wildcard").optional(),
})
  .refine(({ from, marker }) => marker === undefined || from !== undefined, {
    path: ["marker"],
    error: 'closes a batch of objects, and needs "from: objects"',
  })
  .refine(({ from, files }) => from === undefined || files.length === 0, {
    path: ["files"],
    error: 'cannot go with "from: objects", which is for a source that sends no manifest',
  });
export type ManifestSettings = z.output<typeof ManifestSettings>;
