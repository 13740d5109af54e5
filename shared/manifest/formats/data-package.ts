import { hasDigest } from "../../rules/judge-file.ts";
import type { Dialect } from "../../table/counting.ts";
import { withoutSecrets } from "../../url/allowed.ts";
import type { Claim } from "../claim.ts";
import { collectClaims } from "../collect.ts";
import { type Fields, readItems, readTop } from "../fields.ts";
import type { Entry } from "../format.ts";
import { folderOf, spellingsOf } from "../paths.ts";
import type { DocumentFormat } from "../reading.ts";
import { shortScalars } from "../short-scalars.ts";
import { quoted } from "../text.ts";
import { PackageSchemas } from "./package-schemas.ts";

const REMOTE = /^(?!file:)[a-z][a-z0-9+.-]+:\/\//i;
/** The standard forbids these, even where they could be made to lead to a file of the package. */
const FORBIDDEN_PATH = /^([/\\]|~[/\\]|[a-z]:[/\\]|file:)|(^|[/\\])\.\.([/\\]|$)/i;
const GIVE_SCHEMA = "If its rows are text or Parquet, they can be held to a schema in the contract.";

export const dataPackage: DocumentFormat = {
  name: "data-package",
  recognises: (fileName) => /^datapackage\.(json|ya?ml)$/i.test(fileName),
  resembles: (top) => top.has("resources"),
  read: (document, { path }, { contract }) =>
    readTop(document, (top) => {
      const tables = new PackageSchemas(contract);
      function* entries() {
        const readItem = (fields: Fields, line: number) => readResource(fields, line, folderOf(path), tables);
        yield* readItems(document, top.list("resources"), readItem);
        yield* tables.link();
      }
      const collected = collectClaims(path, entries());
      const schemas = collected.claims.length > 0 && tables.all();
      return { ...collected, metadata: shortScalars(top.rest()), ...(schemas && { schemas }) };
    }),
};

function readResource(fields: Fields, line: number, folder: string, tables: PackageSchemas): Entry[] {
  const paths = pathsOf(fields);
  const forbidden = paths.find((path) => !REMOTE.test(path) && FORBIDDEN_PATH.test(path));
  if (forbidden)
    fields.refuse("path", `the path ${quoted(forbidden)} is absolute or has "..", which a package forbids`);
  const stated = claimedOf(fields);
  const { size, records } = stated;
  if (paths.length > 1 && (hasDigest(stated) || size !== undefined || records !== undefined)) {
    fields.refuse(
      "path",
      "a hash, size or row count of several files together cannot be checked; list each as a resource",
    );
  }
  // A name tells apart resources that share a file, so it is no claim on the file.
  const metadata = shortScalars(fields.rest().filter(([key]) => !["name", "title", "description"].includes(key)));
  const files = paths.filter((path) => !REMOTE.test(path)).flatMap((path) => spellingsOf(folder, [path]).slice(0, 1));
  const { table, unchecked } = tables.read(fields, files, line);
  const claimed = { ...stated, ...(Object.keys(metadata).length > 0 && { metadata }), ...(table && { table }) };
  const entries = paths.map(
    (path): Entry =>
      REMOTE.test(path)
        ? {
            kind: "unchecked",
            line,
            cause: `the resource at ${quoted(withoutSecrets(path))} is remote, and was not checked`,
          }
        : { kind: "claim", line, claim: { path, ...claimed } },
  );
  return unchecked ? [...entries, { kind: "unchecked", line, cause: unchecked, nextStep: GIVE_SCHEMA }] : entries;
}

/** None for a resource whose data is inline. */
function pathsOf(fields: Fields): string[] {
  // `url` is from before version 1 of the standard.
  const path = fields.take("path") ?? fields.take("url");
  if (path === undefined) {
    return fields.take("data") === undefined ? fields.refuse("path", 'a resource has neither "path" nor "data"') : [];
  }
  const paths: unknown[] = Array.isArray(path) ? path : [path];
  if (paths.length > 0 && paths.every((part) => typeof part === "string")) return paths;
  return fields.refuse("path", '"path" must be text, or a list of texts');
}

function claimedOf(fields: Fields): Omit<Claim, "path"> {
  // Some releases of Frictionless write these under `stats`.
  const stats = fields.section("stats");
  const places = stats ? [fields, stats] : [fields];
  const claimed: Omit<Claim, "path"> = { digests: {} };
  for (const place of places) {
    const hash = place.text("hash");
    if (hash) place.addDigest(claimed, "hash", hash, "md5");
    place.addNamedDigests(claimed);
  }
  const agreed = (...names: string[]) => {
    const counts = new Set(places.flatMap((place) => names.flatMap((name) => place.count(name) ?? [])));
    if (counts.size > 1) fields.refuse("path", `a resource gives two different numbers of ${names[0]}`);
    return [...counts][0];
  };

  const size = agreed("bytes");
  if (size !== undefined) claimed.size = size;
  const records = agreed("rows", "count_of_rows", "row_count", "record_count");
  if (records !== undefined) claimed.records = records;
  const dialect = dialectOf(fields, records !== undefined);
  if (dialect) claimed.dialect = dialect;
  const sourceUrl = fields.text("source_url");
  if (sourceUrl) claimed.sourceUrl = sourceUrl;
  return claimed;
}

/** Only what differs from the usual, so that an ordinary table needs no second read. */
function dialectOf(resource: Fields, hasRecordCount: boolean): Dialect | undefined {
  if (typeof resource.take("dialect") === "string") {
    if (!hasRecordCount) return undefined;
    resource.refuse("dialect", "rows cannot be counted by a dialect in another file; write it in the resource");
  }
  const fields = resource.section("dialect");
  if (!fields) return undefined;
  const csv = fields.section("csv") ?? fields;
  const unless = <T>(usual: T, value: T | undefined) => (value === usual || value === "" ? undefined : value);
  const dialect: Dialect = {
    delimiter: unless(",", csv.text("delimiter")),
    quote: unless('"', csv.text("quoteChar")),
    escape: unless('"', csv.text("escapeChar")),
    comment: fields.text("commentChar") || undefined,
    skipInitialSpace: unless(false, csv.flag("skipInitialSpace")),
    headerRows: unless(1, headerRowsOf(fields)),
  };
  const stated = Object.entries(dialect).filter(([, value]) => value !== undefined);
  return stated.length > 0 ? Object.fromEntries(stated) : undefined;
}

function headerRowsOf(dialect: Fields): number | undefined {
  if (dialect.flag("header") === false) return 0;
  const rows = dialect.take("headerRows");
  if (rows === undefined) return undefined;
  if (Array.isArray(rows) && rows.every((row) => Number.isSafeInteger(row) && row > 0)) {
    return rows.reduce((last: number, row: number) => Math.max(last, row), 0);
  }
  return dialect.refuse("headerRows", '"headerRows" must be a list of row numbers');
}
