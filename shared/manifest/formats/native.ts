import type { Digests } from "../../digest/algorithms.ts";
import { type Claim, Metadata } from "../claim.ts";
import { MalformedError } from "../document.ts";
import { type Fields, readItems } from "../fields.ts";
import type { Entry, ManifestFormat } from "../format.ts";
import { parseJson } from "../json-document.ts";

const MAX_FILE_METADATA_KIB = 8;
const MAX_MANIFEST_METADATA_KIB = 64;

export const native: ManifestFormat = {
  name: "native",
  recognises: (fileName) => /(^|\.)manifest\.json$/i.test(fileName),
  read(text) {
    const { rest, entries } = readItems(parseJson(text), "files", readFile);
    const metadata = metadataOf(rest, MAX_MANIFEST_METADATA_KIB);
    if (!metadata)
      throw new MalformedError(`its fields other than "files" take more than ${MAX_MANIFEST_METADATA_KIB} KiB`);
    return { metadata, entries };
  },
};

function readFile(fields: Fields, line: number): Entry[] {
  const path = fields.text("path") ?? fields.refuse("path", 'a file has no "path"');
  const digests: Digests = {};
  const checksum = fields.text("checksum");
  if (checksum !== undefined) fields.addDigest(digests, "checksum", checksum);
  fields.addNamedDigests(digests);

  const claim: Claim = { path, digests };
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
