import type { ManifestFormat } from "../format.ts";
import { checksumList } from "./checksum-list.ts";

/** Fewer than a sidecar may have: data files also end in `.b2`, `.crc` or `.checksum`. */
const SIDECAR_NAME =
  /.\.((md5|sha(1|224|256|384|512)|sha3-\d{3}|blake(2b|3)|xxh(32|64|128|3)|crc32c?|crc64nvme)(sum)?(\.txt)?|(b[23]|xxh|ck)sum|etag)$/is;

/** `a.csv.sha256`: a bare digest of `a.csv`, or the lines of a checksum list. */
export const sidecar: ManifestFormat = {
  name: "sidecar",
  recognises: (fileName) => SIDECAR_NAME.test(fileName),
  read: checksumList.read,
};
