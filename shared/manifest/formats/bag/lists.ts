import { type Algorithm, algorithmCalled } from "../../../digest/algorithms.ts";
import { readDigest } from "../../../digest/spelling.ts";
import { type Finding, information, warning } from "../../../rules/finding.ts";
import type { Claim } from "../../claim.ts";
import { collectClaims } from "../../collect.ts";
import { MalformedError } from "../../document.ts";
import type { Entry } from "../../format.ts";
import { linesOf } from "../../lists/lines.ts";
import { nameOf } from "../../paths.ts";
import type { LoadedFile } from "../../reading.ts";
import { quoted } from "../../text.ts";
import { type Declaration, decodeTagFile } from "./declaration.ts";

export const PAYLOAD_FOLDER = "data/";

const MAX_LINE_CHARACTERS = 8192;
const DIGEST_LINE = /^(?<digest>\S+)[ \t]+(?<star>\*)?(?<path>[^ \t].*)$/s;
const FETCH_LINE = /^(?<url>[a-z][a-z0-9+.-]*:\S+)[ \t]+(?<size>-|\d{1,15})[ \t]+(?<path>[^ \t].*)$/is;
/** Absolute on POSIX or Windows, made so by a shell, or with a step up. */
const LEAVES_BAG = /^([/\\~]|[a-z]:|%\w+%[/\\])|(^|[/\\])\.\.([/\\]|$)/i;

/** What one of a bag's manifests, or its `fetch.txt`, lists. It has no claims if any line is wrong. */
export interface BagList {
  readonly path: string;
  readonly claims: Claim[];
  readonly findings: Finding[];
}

type Line = { readonly problem: string } | { readonly claim: Claim; readonly isStarred?: boolean };

export function algorithmOfList({ path }: LoadedFile): Algorithm {
  const label = nameOf(path).replace(/^(tag)?manifest-|\.txt$/g, "");
  const algorithm = algorithmCalled(label);
  if (algorithm) return algorithm;
  throw new MalformedError(`the algorithm ${quoted(label)} in its name is not known`, undefined, path);
}

export function readDigestList(file: LoadedFile, declaration: Declaration, of: "payload" | "tags"): BagList {
  const algorithm = algorithmOfList(file);
  return readList(file, declaration, of, (content) => {
    const { digest = "", star, path } = DIGEST_LINE.exec(content)?.groups ?? {};
    if (path === undefined) return { problem: "the line is not a digest followed by a file name" };
    const reading = readDigest(digest, algorithm);
    if ("problem" in reading) return reading;
    return { claim: { path, digests: { [algorithm]: reading.hex } }, isStarred: star !== undefined };
  });
}

export function readFetchList(file: LoadedFile, declaration: Declaration): BagList {
  return readList(file, declaration, "payload", (content) => {
    const { url, size, path } = FETCH_LINE.exec(content)?.groups ?? {};
    if (path === undefined) return { problem: 'the line is not a URL, a length or "-", and a file name' };
    return { claim: { path, digests: {}, sourceUrl: url, ...(size !== "-" && { size: Number(size) }) } };
  });
}

function readList(
  file: LoadedFile,
  declaration: Declaration,
  of: "payload" | "tags",
  readLine: (content: string) => Line,
): BagList {
  const isStrict = declaration.version === "1.0";
  /** The first of each kind, since a tool that errs does so on every line. */
  const notes = new Map<string, Finding>();
  const note = (kind: string, level: typeof warning, line: number, cause: string) => {
    if (notes.has(kind)) return;
    const nextStep = "Ask the producer to make the bag with a tool that follows RFC 8493.";
    notes.set(
      kind,
      level("manifest-note", { file: file.path, line, message: `${file.path}, line ${line}: ${cause}.`, nextStep }),
    );
  };
  const firstListed = new Map<string, { path: string; line: number }>();
  const firstInAnyCase = new Map<string, string>();

  function entryOf(content: string, line: number): Entry {
    const problem = (cause: string): Entry => ({ kind: "problem", line, cause });
    if (content.length > MAX_LINE_CHARACTERS) return problem("the line is too long to describe one file");
    const read = readLine(content);
    if ("problem" in read) return problem(read.problem);
    const written = read.claim.path;
    const relative = written.replace(/^(\.\/)+/, "");
    const path = decodePath(relative, isStrict);
    const misplaced = placeProblem(path, of);
    if (misplaced) return problem(`the path ${quoted(written)} ${misplaced}`);
    if (read.isStarred) note("star", warning, line, `a "*" before the path is md5sum's marker, and was left out`);
    if (written.startsWith("./")) note("dot", information, line, 'a "./" before the path was left out');

    const composed = path.normalize();
    const first = firstListed.get(composed);
    if (first) {
      const again = `${quoted(path)} is also listed on line ${first.line}`;
      if (first.path === path && isStrict) return problem(`${again}, and BagIt 1.0 allows that only once`);
      note("repeat", warning, line, first.path === path ? again : `${again}, with its accents in another Unicode form`);
      return { kind: "claim", line, claim: { ...read.claim, path: first.path } };
    }
    const twin = firstInAnyCase.get(composed.toLowerCase());
    if (twin) note("case", warning, line, `${quoted(path)} and ${quoted(twin)} differ only in letter case`);
    firstListed.set(composed, { path, line });
    firstInAnyCase.set(composed.toLowerCase(), path);
    // Many tools follow another version's rule for the percent sign than the bag declares.
    const otherPaths = relative.includes("%") ? { otherPaths: [decodePath(relative, !isStrict), relative] } : {};
    return { kind: "claim", line, claim: { ...read.claim, path, ...otherPaths } };
  }

  function* entries(): Iterable<Entry> {
    for (const { content, line } of linesOf(decodeTagFile(file, declaration), "")) yield entryOf(content, line);
  }

  const { claims, findings } = collectClaims(file.path, entries());
  return { path: file.path, claims, findings: claims.length > 0 ? [...findings, ...notes.values()] : findings };
}

/** In one pass, and only these: `%20` is part of a name. Before 1.0, a percent sign was written as it is. */
function decodePath(written: string, isStrict: boolean): string {
  return written.replace(isStrict ? /%(0A|0D|25)/gi : /%(0A|0D)/gi, (escaped) => decodeURIComponent(escaped));
}

function placeProblem(path: string, of: "payload" | "tags"): string | undefined {
  if (LEAVES_BAG.test(path)) return "leaves the bag";
  if (of === "payload") return path.startsWith(PAYLOAD_FOLDER) ? undefined : `is not under ${PAYLOAD_FOLDER}`;
  return path.replace("\\", "/").startsWith(PAYLOAD_FOLDER)
    ? "is payload, which a tag manifest may not list"
    : undefined;
}
