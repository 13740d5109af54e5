import type { Finding } from "../../rules/finding.ts";
import type { Claim } from "../claim.ts";
import { collectClaims, MAX_FILES } from "../collect.ts";
import type { Entry } from "../format.ts";
import { folderOf } from "../paths.ts";
import { quoted } from "../text.ts";

const DOT_STEP = /(^|[/\\])\.\.?([/\\]|$)/;
/** No more are reported, so the rest of the manifest need not be read. */
const MAX_PROBLEMS = 20;

/**
 * Collects claims whose paths are keys of the producer's bucket. `rebase` is given the folder that all keys share, and
 * gives the folders of the source that it may stand for, the likeliest first.
 */
export function collectRebased(
  file: string,
  entries: Iterable<Entry>,
  rebase: (shared: string) => readonly [string, ...string[]],
): { claims: Claim[]; findings: Finding[] } {
  const taken = takeEntries(entries);
  const shared = sharedFolder(taken.flatMap((entry) => (entry.kind === "claim" ? entry.claim.path : [])));
  const belowShared = taken.map((entry) =>
    entry.kind === "claim"
      ? { ...entry, claim: { ...entry.claim, path: entry.claim.path.slice(shared.length) } }
      : entry,
  );
  const { claims, findings } = collectClaims(file, belowShared);
  if (claims.length === 0) return { claims, findings };

  const [likeliest, ...others] = rebase(shared);
  const otherFolders = [...new Set(others)].filter((folder) => folder !== likeliest);
  const rebased = claims.map(({ otherPaths: _, ...claim }) => {
    const below = claim.path.slice(folderOf(file).length);
    const otherPaths = otherFolders.map((folder) => folder + below);
    return { ...claim, path: likeliest + below, ...(otherPaths.length > 0 && { otherPaths }) };
  });
  return { claims: rebased, findings };
}

/** Undefined at the top of the source's prefix, above which no claim may reach. */
export function parentOf(folder: string): string | undefined {
  return folder === "" ? undefined : folderOf(folder.slice(0, -1));
}

/** The last step of a folder, with its slash. */
export function lastStepOf(folder: string): string {
  return folder.slice(parentOf(folder)?.length);
}

function takeEntries(entries: Iterable<Entry>): Entry[] {
  const taken: Entry[] = [];
  let problems = 0;
  for (const written of entries) {
    const entry = checked(written);
    if (taken.length === MAX_FILES) {
      return [{ kind: "problem", line: entry.line, cause: "it lists more than 500,000 files; split the delivery" }];
    }
    taken.push(entry);
    if (entry.kind === "problem" && ++problems === MAX_PROBLEMS) break;
  }
  return taken;
}

function checked(entry: Entry): Entry {
  if (entry.kind !== "claim") return entry;
  const key = entry.claim.path;
  const problem = (why: string): Entry => ({
    kind: "problem",
    line: entry.line,
    cause: `the key ${quoted(key)} ${why}`,
  });
  if (DOT_STEP.test(key)) return problem('has a step "." or "..", which could lead out of the delivery');
  if (/\0|\p{Surrogate}/u.test(key)) return problem("has a character that no key can have");
  return Buffer.byteLength(key) > 1024 ? problem("is longer than the 1,024 bytes that a key may have") : entry;
}

function sharedFolder(keys: readonly string[]): string {
  let shared = folderOf(keys[0] ?? "");
  for (const key of keys) while (!key.startsWith(shared)) shared = parentOf(shared) ?? "";
  return shared;
}
