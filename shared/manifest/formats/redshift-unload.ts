import { withoutSecrets } from "../../url/allowed.ts";
import type { Claim } from "../claim.ts";
import { type Fields, readItems, readTop } from "../fields.ts";
import type { Entry } from "../format.ts";
import { folderOf } from "../paths.ts";
import type { DocumentFormat } from "../reading.ts";
import { shortScalars } from "../short-scalars.ts";
import { quoted } from "../text.ts";
import { checkOwnTotal } from "./own-checks.ts";
import { collectRebased, lastStepOf } from "./producer-keys.ts";

const S3_URL = /^s3[an]?:\/\/(?<bucket>[^/]+)\/(?<key>.+)$/is;
const NOT_DELIMITED = /\.(json|parquet)(\.\w+)?$/i;

export const redshiftUnload: DocumentFormat = {
  name: "redshift-unload",
  // Redshift adds the word to the prefix that it was given. Windows programs and web pages have manifests of their own.
  recognises: (fileName) => /(?<!\.(exe\.|dll\.|web))manifest$/.test(fileName),
  resembles: (top) => top.has("entries"),
  read: (document, { path }, { contract }) =>
    readTop(document, (top) => {
      const entries = readItems(document, top.list("entries"), entryReader());
      const { claims, findings } = collectRebased(path, entries, (shared) =>
        placesOf(shared, folderOf(path), lastStepOf(contract.prefix + folderOf(path))),
      );
      const totals = top.section("meta");
      const sizes = claims.map(({ size }) => size);
      const counts = claims.map(({ records }) => records);
      return {
        claims,
        findings: [
          ...findings,
          ...checkOwnTotal(path, "bytes", totals?.count("content_length"), sizes),
          ...checkOwnTotal(path, "records", totals?.count("record_count"), counts),
        ],
        metadata: shortScalars(top.rest()),
      };
    }),
};

function entryReader(): (fields: Fields, line: number) => Entry[] {
  let firstBucket: string | undefined;
  return (fields: Fields, line) => {
    const url = fields.text("url") ?? fields.refuse("url", 'an entry has no "url"');
    const { bucket, key } = S3_URL.exec(url)?.groups ?? {};
    if (key === undefined) fields.refuse("url", `${quoted(withoutSecrets(url))} is not of the form s3://BUCKET/KEY`);
    firstBucket ??= bucket;
    if (bucket !== firstBucket) fields.refuse("url", "its files are in more than one bucket, and a delivery has one");

    const claim: Claim = { path: key, digests: {} };
    const meta = fields.section("meta");
    const size = meta?.count("content_length");
    if (size !== undefined) claim.size = size;
    const records = meta?.count("record_count");
    if (records !== undefined) claim.records = records;
    // The manifest does not say whether there is a header line, but it counts one that is there.
    if (records !== undefined && !NOT_DELIMITED.test(key)) claim.dialect = { headerRows: 0, countsEmptyRows: true };
    return [{ kind: "claim", line, claim }];
  };
}

/**
 * UNLOAD writes its files beside the manifest, or in partitions below it. Where all are in one partition, only the
 * name of the manifest's own folder, or the form `column=value`, tells how much of their shared folder lies below it.
 */
function placesOf(shared: string, folder: string, ownStep: string): [string, ...string[]] {
  const steps = shared.split(/(?<=\/)/);
  const own = steps.lastIndexOf(ownStep);
  if (own !== -1) return [folder + steps.slice(own + 1).join(""), folder];
  const partitions = steps.slice(steps.findLastIndex((step) => !step.includes("=")) + 1);
  return [folder + partitions.join(""), folder];
}
