import { algorithmsOf } from "../../digest/algorithms.ts";
import { withoutSecrets } from "../../url/allowed.ts";
import type { Claim, Metadata } from "../claim.ts";
import { MalformedError } from "../document.ts";
import type { Defaults } from "../lists/defaults.ts";
import { readStatedDigest } from "../lists/stated-digest.ts";
import { quoted } from "../text.ts";
import { claimResembled } from "../unread-claims.ts";
import { isBlank, isRounded, isScientific, readCount } from "./count.ts";
import type { Column, Role } from "./header.ts";
import type { Layout } from "./layout.ts";
import type { Row } from "./rows.ts";

const MAX_METADATA_FIELDS = 24;
const MAX_METADATA_CHARACTERS = 256;
const WEB_ADDRESS = /^https?:\/\//i;

export function cellOf({ cells }: Row, { columns }: Layout, role: Role): string {
  return cells[columns.find((column) => column.role === role)?.index ?? -1] ?? "";
}

/** Empty where the row names no file. */
export function pathOf(row: Row, layout: Layout): string {
  const [path, name] = [cellOf(row, layout, "path"), cellOf(row, layout, "name")];
  if (path === "" && name === "") return decodedIfUrl(cellOf(row, layout, "url"));
  // Beside a column of names, "Path" may hold either the whole path or the folder.
  const place = decodedIfUrl(path) || cellOf(row, layout, "folder");
  const slashed = place.replaceAll("\\", "/");
  const isWhole =
    path !== "" && (name === "" || `/${slashed}`.endsWith(`/${name}`) || /[^/.]\.[a-z]\w{0,7}$/i.test(slashed));
  if (isWhole) return place;
  return place === "" || slashed === "/" || name === "" ? name : `${place.replace(/[/\\]$/, "")}/${name}`;
}

function decodedIfUrl(path: string): string {
  if (!/^(https?|file):\/\//i.test(path) || !URL.canParse(path)) return path;
  const { protocol, host, pathname } = new URL(withoutSecrets(path));
  const decoded = pathname.replace(/(%[0-9a-f]{2})+/gi, (run) =>
    Buffer.from(run.replaceAll("%", ""), "hex").toString(),
  );
  return `${protocol}//${host}${decoded}`;
}

/** Throws `MalformedError` for a cell that cannot be read. */
export function claimOf(path: string, row: Row, layout: Layout, defaults: Defaults): Claim {
  const claim: Claim = { path, digests: {} };
  const filled = layout.columns.flatMap((column) => {
    const cell = row.cells[column.index] ?? "";
    return isBlank(cell) ? [] : [{ column, cell }];
  });
  // An encrypted object's ETag is no MD5, so any other digest is the better claim.
  const hasBetter = filled.some(({ column }) => column.role === "digest" && column.label !== "etag");
  const label = cellOf(row, layout, "algorithm") || defaults.label;
  const metadata: [string, string][] = [];

  for (const { column, cell } of filled) {
    const { role, heading } = column;
    if (role === "digest" && !(column.label === "etag" && hasBetter)) {
      addDigest(claim, column, cell, { ...defaults, label: column.label ?? label });
    } else if ((role === "size" && !isRounded(cell)) || role === "records") {
      const count = readCount(cell, layout.delimiter);
      if (typeof count !== "number") throw wrongCell(column, cell, count.problem);
      if ((claim[role] ?? count) !== count) throw wrongCell(column, cell, "differs from another column's");
      claim[role] = count;
    } else if (role === "url" && WEB_ADDRESS.test(cell)) claim.sourceUrl = cell;
    else if (role === "metadata" || role === "digest") metadata.push([heading, cell]);
  }
  const kept = metadataOf(metadata);
  return Object.keys(kept).length > 0 ? { ...claim, metadata: kept } : claim;
}

function addDigest(claim: Claim, column: Column, cell: string, defaults: Defaults): void {
  if (isScientific(cell)) {
    throw wrongCell(column, cell, "is a digest that a spreadsheet took for a number; format the column as text");
  }
  const stated = readStatedDigest(cell, defaults);
  if ("problem" in stated) throw new MalformedError(`under ${quoted(column.heading)}, ${stated.problem}`);
  const { digests } = claim;
  const differs = algorithmsOf(stated.digests).some((each) => digests[each] && digests[each] !== stated.digests[each]);
  if (differs || (stated.composite && claim.composite)) throw wrongCell(column, cell, "differs from another column's");
  Object.assign(claim, stated, { digests: { ...digests, ...stated.digests } });
}

function wrongCell({ heading }: Column, cell: string, predicate: string): MalformedError {
  return new MalformedError(`${quoted(cell)} under ${quoted(heading)} ${predicate}`);
}

/** "Source System" becomes `source_system`, as in the native manifest. Long prose is not kept. */
function metadataOf(cells: readonly [string, string][]): Metadata {
  const short = cells.filter((pair) => pair.every((text) => text !== "" && text.length <= MAX_METADATA_CHARACTERS));
  // What may be a claim is kept first, so that it gets its warning.
  const rank = ([heading, cell]: [string, string]) => (claimResembled(heading, cell) ? 0 : 1);
  if (short.length > MAX_METADATA_FIELDS) short.sort((a, b) => rank(a) - rank(b));
  const nameOf = (heading: string) => heading.toLowerCase().replace(/[\s-]+/g, "_");
  return Object.fromEntries(short.slice(0, MAX_METADATA_FIELDS).map(([heading, cell]) => [nameOf(heading), cell]));
}
