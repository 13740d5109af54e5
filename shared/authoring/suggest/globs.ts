import { matchesTable } from "../../contract/globs.ts";
import { folderOf, nameOf } from "../../manifest/paths.ts";

const MAX_GLOBS = 100;
const MAX_GLOB_CHARACTERS = 256;
const FEW_GLOBS = 3;

const ENDING = /(\.[a-z][a-z0-9]*)?(\.(gz|gzip|bgz|zst|zstd|zip))?$/i;
const MONTH =
  "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|january|february|march|april|june|july|august|september|october|november|december";
const DAY = "(mon|tues|wednes|thurs|fri|satur|sun)day";
/** What differs from one delivery to the next: hashes, UUIDs, numbers and dates. */
const VARYING = new RegExp(
  String.raw`((?=[a-f-]*\d)[\da-f]{8}[\da-f-]*(?![a-z])|\d+(T\d+)?Z?|(?<![a-z])(${MONTH}|${DAY})(?![a-z]))`,
  "gi",
);

export function escapedGlob(text: string): string {
  return text.replace(/[*?[\]{}()!+@|"\\]/g, "\\$&");
}

/** A name with `*` for each run of what varies. */
function shapeOf(name: string): string {
  const fixed = name.replace(VARYING, "/").replace(/\/([-_.: ]?\/)+/g, "/");
  return fixed.split("/").map(escapedGlob).join("*");
}

interface Parts {
  /** Each as a glob. */
  readonly folder: string;
  readonly stem: string;
  readonly ending: string;
}

function partsOf(path: string): Parts {
  const name = nameOf(path);
  const ending = ENDING.exec(name)?.[0] ?? "";
  const folders = folderOf(path)
    .split("/")
    .map((folder) => shapeOf(folder.replace(/=.*/s, "=0")));
  // A delivery's own folder is usually dated, so only what lies below that is kept.
  const dated = folders.findLastIndex((folder) => /^\*+$/.test(folder));
  const below = folders.slice(dated + 1).join("/");
  const folder = below === "" ? folders.join("/").replace(/^(\*\/)+/, "") : below;
  return { folder, stem: shapeOf(name.slice(0, name.length - ending.length)), ending };
}

/** The same for the files of one series, such as each night's export. */
export function seriesOf(path: string): string {
  const { folder, stem, ending } = partsOf(path);
  return folder + stem + ending;
}

const distinct = (items: readonly string[]) => [...new Set(items)];

/** From the widest to the narrowest. */
function* choicesFor(paths: readonly string[]): Iterable<string[]> {
  const parts = paths.map(partsOf);
  const leadOf = ({ stem }: Parts) => stem.replace(/[-_. ]?(?<!\\)\*.*$/s, "");
  const byLead = distinct(parts.map((each) => `${leadOf(each)}*${each.ending}`));
  if (byLead.length > FEW_GLOBS) {
    const [first = "", ...others] = distinct(parts.map(leadOf));
    const shared = others.reduce((start, lead) => start.slice(0, sharedLength(start, lead)), first);
    yield distinct(parts.map(({ ending }) => `${shared.replace(/\\+$/, "")}*${ending}`));
  }
  yield byLead;
  yield distinct(parts.map(({ stem, ending }) => stem + ending));
  yield distinct(parts.map(({ folder, stem, ending }) => `${folder === "" ? "./" : "**/"}${folder}${stem}${ending}`));
  yield distinct(paths.map((path) => (path.includes("/") ? "" : "./") + escapedGlob(path)));
}

function sharedLength(a: string, b: string): number {
  const differs = a.split("").findIndex((unit, index) => unit !== b[index]);
  return differs === -1 ? a.length : differs;
}

/** The widest globs that take in all of `paths` and none of `others`; undefined if a contract cannot hold any. */
export function globsFor(paths: readonly string[], others: readonly string[]): string[] | undefined {
  for (const globs of choicesFor(paths)) {
    const fits = globs.length <= MAX_GLOBS && globs.every(({ length }) => length <= MAX_GLOB_CHARACTERS);
    const matches = (path: string) => matchesTable(globs, path);
    if (fits && paths.every(matches) && !others.some(matches)) return globs;
  }
  return undefined;
}
