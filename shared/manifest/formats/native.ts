import type { ManifestSettings } from "../../contract/manifest-settings.ts";
import { type Claim, Metadata } from "../claim.ts";
import { collectClaims } from "../collect.ts";
import { MalformedError } from "../document.ts";
import { type Fields, readItems, readTop } from "../fields.ts";
import type { Entry } from "../format.ts";
import type { DocumentFormat } from "../reading.ts";

const MAX_FILE_METADATA_KIB = 8;
const MAX_MANIFEST_METADATA_KIB = 64;

export const native: DocumentFormat = {
  name: "native",
  recognises: (fileName) => /(^|\.)manifest\.json$/i.test(fileName),
  resembles: (top) => top.has("files"),
  read(document, { path }, { contract }) {
    const { files, rest } = readTop(document, (top) => ({ files: top.list("files"), rest: top.rest() }));
    const metadata = metadataOf(rest, MAX_MANIFEST_METADATA_KIB);
    if (!metadata)
      throw new MalformedError(`its fields other than "files" take more than ${MAX_MANIFEST_METADATA_KIB} KiB`);
    const entries = readItems(document, files, (fields, line) => readFile(fields, line, contract.manifest));
    return { ...collectClaims(path, entries), metadata };
  },
};

function readFile(fields: Fields, line: number, { algorithm, partSize }: ManifestSettings): Entry[] {
  const path = fields.text("path") ?? fields.refuse("path", 'a file has no "path"');
  const claim: Claim = { path, digests: {} };
  const checksum = fields.text("checksum");
  if (checksum !== undefined) fields.addDigest(claim, "checksum", checksum, algorithm, partSize);
  fields.addNamedDigests(claim, partSize);
  const size = fields.count("size");
  if (size !== undefined) claim.size = size;
  const records = fields.count("record_count");
  if (records !== undefined) claim.records = records;
  const sourceUrl = fields.text("source_url");
  if (sourceUrl) claim.sourceUrl = sourceUrl;

  const rest = fields.rest();
  if (rest.length > 0) {
    claim.metadata =
      metadataOf(rest, MAX_FILE_METADATA_KIB) ??
      fields.refuse("path", `a file's metadata takes more than ${MAX_FILE_METADATA_KIB} KiB`);
  }
  return [{ kind: "claim", line, claim }];
}

function metadataOf(fields: [string, unknown][], maxKib: number): Metadata | undefined {
  const metadata = Object.fromEntries(fields);
  return Buffer.byteLength(JSON.stringify(metadata)) > maxKib * 1024 ? undefined : Metadata.parse(metadata);
}
