import type { Claim } from "../claim.ts";
import { isMapping } from "../document.ts";
import { Fields, readItems, readTop } from "../fields.ts";
import type { Entry } from "../format.ts";
import { claimAsRead, loadControlFiles } from "../load.ts";
import { folderOf } from "../paths.ts";
import type { DocumentFormat } from "../reading.ts";
import { shortScalars } from "../short-scalars.ts";
import { checkOwnMd5 } from "./own-checks.ts";
import { collectRebased, lastStepOf, parentOf } from "./producer-keys.ts";

const DATED_FOLDER = /(^|\/)\d{4}-\d\d-\d\dT\d\d-\d\dZ\/$/;

export const s3Inventory: DocumentFormat = {
  name: "s3-inventory",
  recognises: (fileName) => fileName === "manifest.json",
  resembles: (top) => ["files", "fileFormat", "fileSchema"].every((field) => top.has(field)) && listsKeys(top),
  async read(document, file, context) {
    const sidecar = (await loadControlFiles(context)).get("manifest.checksum");
    if (sidecar) checkOwnMd5(file, sidecar);
    return readTop(document, (top) => {
      const entries = readItems(document, top.list("files"), readFile);
      const rebase = (shared: string) => placesOf(shared, folderOf(file.path));
      const { claims, findings } = collectRebased(file.path, entries, rebase);
      if (sidecar && claims.length > 0) claims.push(claimAsRead(sidecar, "control"));
      return { claims, findings, metadata: shortScalars(top.rest()) };
    });
  },
};

/** A native manifest may have any of an inventory's own fields as metadata. */
function listsKeys(top: Fields): boolean {
  const [first] = top.list("files").items;
  return !isMapping(first) || !new Fields(first, [], "a file").has("path");
}

function readFile(fields: Fields, line: number): Entry[] {
  const claim: Claim = { path: fields.text("key") ?? fields.refuse("key", 'a file has no "key"'), digests: {} };
  const md5 = fields.text("MD5checksum");
  if (md5 !== undefined) fields.addDigest(claim, "MD5checksum", md5, "md5");
  const size = fields.count("size");
  if (size !== undefined) claim.size = size;
  return [{ kind: "claim", line, claim }];
}

/** S3 puts `data/` beside each report's dated folder. A manifest that was taken out of that folder leaves a choice. */
function placesOf(shared: string, folder: string): [string, ...string[]] {
  const data = lastStepOf(shared);
  const parent = parentOf(folder);
  if (parent !== undefined && DATED_FOLDER.test(folder)) return [parent + data];
  return [folder + data, (parent ?? folder) + data, folder + shared, folder];
}
