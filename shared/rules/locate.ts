import type { Claim } from "../manifest/claim.ts";
import { nameOf } from "../manifest/paths.ts";
import { quoted } from "../manifest/text.ts";
import { PACKED_ENDING } from "../table/counting.ts";
import { type Finding, failure, information, warning } from "./finding.ts";

/** Every path at which the claim's file may be. */
export function pathsOf(claim: Claim): string[] {
  return [claim.path, ...(claim.otherPaths ?? [])];
}

/** Settles which spelling of a claim's path is its file. With none there, the claim stays as it is. */
export function locate(claim: Claim, exists: (path: string) => boolean): { claim: Claim; findings: Finding[] } {
  if (!claim.otherPaths) return { claim, findings: [] };
  const present = pathsOf(claim).filter(exists);
  const [path] = present;
  if (path === undefined) return { claim, findings: [] };
  const { otherPaths: _, namesOther, ...rest } = claim;
  const located = { ...rest, path };

  const rivals = present.slice(1).filter((other) => path !== claim.path || isInAnotherFolder(other, path));
  if (rivals.length > 0) return { claim: located, findings: [inDoubt(path, rivals)] };
  const [name, listed] = [lastNameOf(path), lastNameOf(claim.path)];
  if (name === listed) return { claim: located, findings: [] };
  const note = namesOther && name.normalize() !== listed.normalize() ? renamed : respelt;
  return { claim: located, findings: [note(path, claim.path)] };
}

/** The name as it is listed beats any other spelling of it, but says nothing about which folder was meant. */
function isInAnotherFolder(other: string, path: string): boolean {
  return lastNameOf(other) === lastNameOf(path) && other.normalize() !== path.normalize();
}

function lastNameOf(path: string): string {
  return nameOf(path.replaceAll("\\", "/"));
}

function inDoubt(file: string, rivals: readonly string[]): Finding {
  return failure("manifest-invalid", {
    file,
    message: `One entry of the manifest could mean ${[file, ...rivals].map(quoted).join(" or ")}, and each is there.`,
    nextStep: "Ask the producer for paths that start at the manifest's folder and have forward slashes.",
  });
}

function renamed(file: string, listed: string): Finding {
  return warning("manifest-note", {
    file,
    message: `The sidecar of ${file} lists ${quoted(listed)}, which is not there, so ${file} was checked against that entry.`,
    nextStep: "Ask the producer whether the file was renamed, or another was meant to be sent.",
  });
}

function respelt(file: string, listed: string): Finding {
  return information("manifest-note", {
    file,
    message:
      file.normalize() === listed.normalize()
        ? `${file} is listed with its accents in another Unicode form (NFC against NFD).`
        : `${file} was checked against the entry for ${quoted(listed)}, as no file has that name.`,
    nextStep: "Nothing needs to be done.",
  });
}

const asComposed = (path: string) => path.normalize();
const asLowerCase = (path: string) => asComposed(path).toLowerCase();
const asUnspaced = (path: string) => asLowerCase(path).replace(/[\s_]|%20/g, "");
/** Windows tools write `?` for what their code page lacks. */
const asAscii = (path: string) => asLowerCase(path).replace(/[^ -~]+|\?+/g, "?");

/** The nearest first. */
const LIKENESSES: readonly { readonly fold: (path: string) => string; readonly differs: string }[] = [
  { fold: asComposed, differs: "only in the Unicode form of its accents" },
  { fold: asLowerCase, differs: "only in letter case" },
  { fold: asUnspaced, differs: "only in spaces or underscores" },
  { fold: asAscii, differs: "only in letters outside ASCII, as when a manifest is saved in another encoding" },
  {
    fold: (path) => asComposed(path).replace(PACKED_ENDING, ""),
    differs: "only in the ending of a packed file, so it may have been packed or unpacked on the way",
  },
  { fold: (path) => asComposed(nameOf(path)), differs: "only in its folder" },
  {
    fold: (path) => asComposed(path).replace(/(?<=[^/])(\.[a-z]\w{0,7}){1,2}$/i, ""),
    differs: "only in its extension",
  },
];

/** Has each `file-missing` finding name a file that is there under nearly the same name. It stays a failure. */
export function nearMisses(pathsThere: Iterable<string>): (finding: Finding) => Finding {
  let indexes: Map<string, string>[] | undefined;
  return (finding) => {
    const { code, file } = finding;
    if (code !== "file-missing" || file === undefined) return finding;
    if (!indexes) {
      const paths = [...pathsThere];
      indexes = LIKENESSES.map(({ fold }) => new Map(paths.map((path) => [fold(path), path])));
    }
    for (const [rank, { fold, differs }] of LIKENESSES.entries()) {
      const near: string | undefined = indexes[rank]?.get(fold(file));
      if (near === undefined || near === file) continue;
      return {
        ...finding,
        message: `${finding.message} ${quoted(near)} is there, and differs ${differs}.`,
        nextStep: "If that is the file, ask the producer to send and list it under the same name.",
      };
    }
    return finding;
  };
}
