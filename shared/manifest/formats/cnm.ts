import { readDigest } from "../../digest/spelling.ts";
import type { Claim } from "../claim.ts";
import { collectClaims } from "../collect.ts";
import { type Document, isMapping } from "../document.ts";
import { type Fields, readItems, readTop } from "../fields.ts";
import type { Entry } from "../format.ts";
import type { DocumentFormat } from "../reading.ts";
import { shortScalars } from "../short-scalars.ts";

const SHA2_WIDTHS = ["sha224", "sha256", "sha384", "sha512"] as const;

/** NASA's Cloud Notification Mechanism. */
export const cnm: DocumentFormat = {
  name: "cnm",
  recognises: (fileName) => /(^|[-_.])cnm\.json$|\.cnm$/i.test(fileName),
  resembles: (top) => top.has("collection") && (top.has("product") || top.has("response")),
  read: (document, { path }) =>
    readTop(document, (top: Fields) => {
      if (top.take("response") !== undefined)
        top.refuse("response", "it is the reply to a notification, not a notification");
      const product = top.section("product") ?? top.refuse("product", 'it has no "product"');
      const collection = top.take("collection");
      const names: [string, unknown][] = [
        ["collection", isMapping(collection) ? collection.name : collection],
        ["product", product.take("name")],
      ];
      return {
        ...collectClaims(path, readProduct(document, product)),
        metadata: shortScalars([...names, ...top.rest()]),
      };
    }),
};

function* readProduct(document: Document, product: Fields): Iterable<Entry> {
  const filesOf = (owner: Fields) => readItems(document, owner.list("files"), readFile);
  const isGrouped = product.has("filegroups");
  if (!isGrouped || product.has("files")) yield* filesOf(product);
  if (isGrouped) yield* readItems(document, product.list("filegroups"), filesOf);
}

/** A file lands beside the message under its `name`. Its `uri` is where the producer keeps it. */
function readFile(fields: Fields, line: number): Entry[] {
  const claim: Claim = { path: fields.text("name") ?? fields.refuse("name", 'a file has no "name"'), digests: {} };
  const [checksum, type] = [fields.text("checksum"), fields.text("checksumType") ?? "md5"];
  if (checksum) fields.addDigest(claim, "checksum", checksum, /^sha-?2$/i.test(type) ? sha2Of(checksum) : type);
  const size = fields.count("size");
  if (size !== undefined) claim.size = size;
  const uri = fields.text("uri");
  if (uri && /^(https?|sftp):\/\//i.test(uri)) claim.sourceUrl = uri;
  const metadata = shortScalars(fields.rest());
  if (Object.keys(metadata).length > 0) claim.metadata = metadata;
  return [{ kind: "claim", line, claim }];
}

/** `SHA2` leaves the width to the digest's length. */
function sha2Of(checksum: string): string {
  return SHA2_WIDTHS.find((width) => !("problem" in readDigest(checksum, width))) ?? "sha256";
}
