import { z } from "zod";
import { algorithmCalled } from "../digest/algorithms.ts";
import { section } from "./section.ts";
import { byteSize, globs, text } from "./units.ts";

/** The heading under which a spreadsheet manifest gives each part of a claim. */
const Columns = section({
  path: text.optional().describe("The file's path"),
  digest: text.optional().describe("Its digest"),
  algorithm: text.optional().describe("The digest's algorithm"),
  size: text.optional().describe("Its size in bytes"),
  records: text.optional().describe("Its record count"),
  url: text.optional().describe("Where it can be fetched again"),
});

const AlgorithmName = text.transform((label, context) => {
  const algorithm = algorithmCalled(label);
  if (algorithm) return algorithm;
  context.issues.push({ code: "custom", message: "must name a known algorithm, such as sha256 or md5", input: label });
  return z.NEVER;
});

export const ManifestSettings = section({
  files: globs.default([]).describe("Globs for the source's manifests, in place of the usual names"),
  columns: Columns.default({}).describe("The headings of a spreadsheet manifest"),
  algorithm: AlgorithmName.optional().describe("The algorithm of digests that have no label of their own"),
  /** In bytes. */
  partSize: byteSize().optional().describe("The part size behind multipart ETags and composite checksums"),
  from: z
    .literal("objects", { error: "must be objects, or be left out" })
    .optional()
    .describe("For a source that sends no manifest"),
  marker: text
    .regex(/^[^/\\*]+$/, "must be a file name, such as _SUCCESS, with no folder or wildcard")
    .optional()
    .describe("The name of the file that closes a batch of objects"),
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
