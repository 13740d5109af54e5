import { MAX_FILES } from "../collect.ts";
import type { Entry, Listing } from "../format.ts";
import { isAbsolute, nameOf } from "../paths.ts";
import { quoted } from "../text.ts";
import type { Defaults } from "./defaults.ts";
import { problem, remark } from "./lines.ts";

/** How many of the folders that all files share may have been sent along with them. */
const MAX_SHARED_FOLDERS = 3;
/** A drive, a network share, a URL's host, or the top of a POSIX file system. */
const ROOT = /^(?:(?:\/\/[?.]\/)?[a-z]:\/|[a-z][a-z0-9+.-]*:\/\/[^/]*\/|\/\/[^/]+\/[^/]+\/|\/)/i;
/** What a sidecar called `a.md5` is likeliest to be about. */
const TABLE_EXTENSIONS = [".csv", ".tsv"];
const USUAL_EXTENSIONS = [
  ...TABLE_EXTENSIONS,
  ".txt",
  ".json",
  ".xml",
  ".xlsx",
  ".parquet",
  ".zip",
  ".csv.gz",
  ".tar.gz",
];
/** Not a date or a version, as in `a.2026` and `a.v2`. */
const EXTENSION = /\.(?!v\d+$)\d?[a-z][a-z\d]*$/i;

type ClaimEntry = Extract<Entry, { kind: "claim" }>;

/** The listing of a format that tools write with whatever paths they were given. */
export function listingOf(entries: Iterable<Entry>, defaults: Defaults): Listing {
  return { metadata: {}, entries: withSidecarName(rebased(entries), defaults.path) };
}

/** Makes paths from the producer's machine relative. That is in doubt unless all are absolute, with one root. */
function* rebased(entries: Iterable<Entry>): Iterable<Entry> {
  const held: ClaimEntry[] = [];
  let hasRelative = false;
  for (const entry of entries) {
    if (entry.kind !== "claim") yield entry;
    else if (!hasRelative && isAbsolute(entry.claim.path)) {
      if (held.push(entry) <= MAX_FILES) continue;
      yield problem(entry.line, "it lists more than 500,000 absolute paths; split the delivery");
      return;
    } else {
      hasRelative = true;
      yield* held.splice(0);
      yield entry;
    }
  }
  if (held[0]) yield* fromSharedFolder(held[0], held);
}

function* fromSharedFolder(first: ClaimEntry, entries: readonly ClaimEntry[]): Iterable<Entry> {
  const { root, steps } = split(first.claim.path);
  let depth = steps.length - 1;
  for (const { line, claim } of entries) {
    const other = split(claim.path);
    if (other.root !== root || other.steps.includes("..")) {
      const why = other.root === root ? 'has ".." in it' : `is on another drive or host than line ${first.line}`;
      yield problem(line, `the absolute path ${quoted(claim.path)} ${why}, so its place in the delivery is in doubt`);
      return;
    }
    const shared = other.steps.slice(0, -1).findIndex((step, index) => step !== steps[index]);
    depth = Math.min(depth, shared === -1 ? other.steps.length - 1 : shared);
  }

  const folder = quoted([root, ...steps.slice(0, depth).map((step) => `${step}/`)].join(""));
  yield remark(first.line, `its paths are absolute, and were taken from the folder that they share, ${folder}`);
  for (const entry of entries) {
    const own = split(entry.claim.path).steps;
    const from = (up: number) => own.slice(depth - up).join("/");
    const otherPaths = Array.from({ length: Math.min(depth, MAX_SHARED_FOLDERS) }, (_, index) => from(index + 1));
    yield { ...entry, claim: { ...entry.claim, path: from(0), otherPaths } };
  }
}

function split(path: string): { root: string; steps: string[] } {
  const slashed = path.replaceAll("\\", "/");
  const root = ROOT.exec(slashed)?.[0] ?? "";
  return { root: root.toLowerCase(), steps: slashed.slice(root.length).split("/") };
}

/** A sidecar with one entry is about the file that it is named after, even if that was renamed after hashing. */
function* withSidecarName(entries: Iterable<Entry>, named: string | undefined): Iterable<Entry> {
  let only: ClaimEntry | undefined;
  let claims = 0;
  for (const entry of entries) {
    if (named !== undefined && entry.kind === "claim" && claims++ === 0) only = entry;
    else if (only && entry.kind === "claim") {
      yield* [only, entry];
      only = undefined;
    } else yield entry;
  }
  if (!only || named === undefined) return;
  const { path, otherPaths = [] } = only.claim;
  // An entry that has a name of its own is seldom wrong, and a wide guess could take a neighbour for a late file.
  const extensions = path === named ? USUAL_EXTENSIONS : TABLE_EXTENSIONS;
  const guesses = EXTENSION.test(named) ? [named] : extensions.map((extension) => named + extension);
  const namesOther = [path, ...otherPaths].every((each) => nameOf(each.replaceAll("\\", "/")) !== named);
  yield {
    ...only,
    claim: { ...only.claim, otherPaths: [...guesses, ...otherPaths], ...(namesOther && { namesOther }) },
  };
}
