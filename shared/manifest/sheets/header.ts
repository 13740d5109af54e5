import type { ManifestSettings } from "../../contract/manifest-settings.ts";
import { algorithmsCalled } from "../../digest/algorithms.ts";
import { isAlgorithmName } from "../lists/defaults.ts";

export type Columns = ManifestSettings["columns"];
export type Role = keyof Columns | "name" | "folder" | "metadata";

export interface Column {
  readonly index: number;
  readonly heading: string;
  readonly role: Role;
  /** The algorithm that a digest column is named after. */
  readonly label?: string;
}

const words = (list: string) => new Set(list.split(" "));

/** Folded headings. Where a role has several sets, the first that the header uses is the one that counts. */
const HEADINGS: readonly (readonly [Role, ReadonlySet<string>])[] = [
  ["path", words("relativepath relpath relativefilepath")],
  ["path", words("path filepath fullpath fullname pathname pfad dateipfad chemin ruta")],
  ["path", words("key objectkey s3key")],
  ["name", words("filename filenames dateiname nomdufichier nomdefichier nombredearchivo bestandsnaam")],
  ["name", words("file files datafile datei fichier archivo bestand")],
  ["name", words("name objectname")],
  ["folder", words("folder directory dir subfolder ordner verzeichnis dossier carpeta")],
  ["url", words("sourceurl downloadurl")],
  ["url", words("url uri fileurl s3uri s3url s3path")],
  ["algorithm", words("algorithm algo algorithmus algorithme checksumtype hashtype digesttype checksummethod")],
  ["algorithm", words("checksumalgorithm hashalgorithm digestalgorithm")],
  ["size", words("bytes sizebytes sizeinbytes filesizebytes filesizeinbytes bytecount bytesize sizeb größebytes")],
  ["size", words("size filesize contentlength length größe groesse dateigröße taille tamaño")],
  ["records", words("records recordcount numrecords numberofrecords noofrecords totalrecords datensätze")],
  ["records", words("rows rowcount numrows nrows numberofrows noofrows totalrows datarows zeilen lignes filas")],
];
const DIGEST_WORDS = /checksum|prüfsumme|pruefsumme|digest|hash|sum/g;
const FILLER_WORDS = /^(file|expected)|value|hex|base64/g;
/** Sizes in these units are rounded. */
const ROUNDED_SIZE = /^(file)?size(in)?[kmgt]i?b$/;
const BRACKETED_SUFFIX = /[([][^()[\]]*[)\]]\s*$/;
/** With one of these in its brackets, a heading is about something other than the file as it was sent. */
const CHANGES_MEANING = /\b([kmgt]i?b|(kilo|mega|giga)\w*|incl?|including|with|mit|avec)\b|compress|zip|orig|raw/i;

function fold(heading: string): string {
  return heading
    .normalize()
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}

/** The columns that a row names, if it is the header of a manifest. */
export function readHeader(cells: readonly string[], stated: Columns): Column[] | undefined {
  const folded = cells.map((cell) => fold(cell.slice(0, 256)));
  if (statedHeadings(stated).some(([, heading]) => !folded.includes(fold(heading)))) return undefined;
  const columns = columnsOf(cells, stated);
  return columns.some(namesFiles) ? columns : undefined;
}

export function namesFiles({ role }: Column): boolean {
  return role === "path" || role === "name" || role === "url";
}

/** What a sheet's headings, or the names of a document's fields, mean. */
export function columnsOf(cells: readonly string[], stated: Columns = {}): Column[] {
  const statedRoles = new Map(statedHeadings(stated).map(([role, heading]) => [fold(heading), role]));
  const folded = foldAll(cells, (name) => statedRoles.has(name) || isUsual(name));
  const taken = new Set<Role>(statedRoles.values());
  if (taken.has("path")) taken.add("name").add("folder");
  const roles = new Map<string, Role>();
  for (const [role, headings] of HEADINGS) {
    const used = taken.has(role) ? [] : folded.filter((heading) => headings.has(heading) && !statedRoles.has(heading));
    for (const heading of used) roles.set(heading, role);
    if (used.length > 0) taken.add(role);
  }

  return cells.map((heading, index): Column => {
    const name = folded[index] ?? "";
    const digest = digestHeading(name);
    const guessed = roles.get(name) ?? (digest && stated.digest === undefined ? "digest" : "metadata");
    return { index, heading: heading.trim(), role: statedRoles.get(name) ?? guessed, ...digest };
  });
}

/** A remark in brackets is set aside, unless it is what tells two headings apart. */
function foldAll(cells: readonly string[], isKnown: (name: string) => boolean): string[] {
  const names = cells.map((cell) => {
    const heading = cell.slice(0, 256);
    const whole = fold(heading);
    const suffix = BRACKETED_SUFFIX.exec(heading)?.[0];
    const staysWhole = suffix === undefined || isKnown(whole) || CHANGES_MEANING.test(suffix);
    return { whole, bare: staysWhole ? whole : fold(heading.slice(0, -suffix.length)) };
  });
  const uses = new Map<string, number>();
  for (const { bare } of names) uses.set(bare, (uses.get(bare) ?? 0) + 1);
  return names.map(({ whole, bare }) => (uses.get(bare) === 1 ? bare : whole));
}

function isUsual(name: string): boolean {
  return HEADINGS.some(([, headings]) => headings.has(name)) || digestHeading(name) !== undefined;
}

/** Any table may have such a column, whether or not it is about files. */
export function isVague({ heading }: Column): boolean {
  return /^(name|key|url|uri|fullname)$/.test(fold(heading.replace(BRACKETED_SUFFIX, "")));
}

export function statedHeadings(stated: Columns): [Role, string][] {
  return (["path", "digest", "algorithm", "size", "records", "url"] as const).flatMap((role) => {
    const heading = stated[role];
    return heading === undefined ? [] : [[role, heading] satisfies [Role, string]];
  });
}

function digestHeading(name: string): { label?: string } | undefined {
  // `content_md5sum` is left alone: it may describe the bytes after decompression.
  if (name === "contentmd5") return { label: "md5" };
  if (name === "etag" || name === "cksum") return { label: name };
  const bare = name.replace(FILLER_WORDS, "");
  const label = bare.replace(DIGEST_WORDS, "");
  if (label === "") return bare === "" || bare === "sum" ? undefined : {};
  const isAlgorithm = label.length > 2 && (algorithmsCalled(label).length > 0 || isAlgorithmName(label));
  return isAlgorithm ? { label } : undefined;
}

export function isRoundedSize({ heading }: Pick<Column, "heading">): boolean {
  return ROUNDED_SIZE.test(fold(heading));
}

/** How many of the columns say something that can be checked. */
export function claimColumns(columns: readonly Column[]): number {
  return columns.filter(({ role }) => role === "digest" || role === "size" || role === "records").length;
}
