import type { ManifestFormat } from "../format.ts";
import { readChecksumLines } from "./checksum-list.ts";

const SIDECAR_NAME = /^(?<path>.+)\.(?<label>md5|sha1|sha224|sha256|sha384|sha512)(sum)?$/is;

/** `a.csv.sha256`: a bare digest of `a.csv`, or the lines of a checksum list. */
export const sidecar: ManifestFormat = {
  name: "sidecar",
  recognises: (fileName) => SIDECAR_NAME.test(fileName),
  read(text, fileName) {
    const { label, path } = SIDECAR_NAME.exec(fileName)?.groups ?? {};
    return { metadata: {}, entries: readChecksumLines(text, { label, path }) };
  },
};
