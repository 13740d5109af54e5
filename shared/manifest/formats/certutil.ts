import type { Entry, ManifestFormat } from "../format.ts";
import { type Defaults, defaultsOf } from "../lists/defaults.ts";
import { boundedLinesOf, type Line, openingOf, problem } from "../lists/lines.ts";
import { listingOf } from "../lists/rebase.ts";
import { digestEntry, isPairs, looksLikeDigest } from "../lists/stated-digest.ts";
import { quoted } from "../text.ts";

const LABEL = /\b(?:MD[245]|SHA(?:1|256|384|512))\b/i;
/** English, German, French and Spanish. Older versions put their word for "file" before the name. */
const NAME =
  /(?:hash of|-Hash (?:von|der)|^Hachage \w+ d[eu]|hash de)\s(?<word>(?:file|Datei|fichier|archivo) )?(?<path>.+):$/is;
const STATUS = /^CertUtil\s?:/i;
const FAILURE = /0x8[0-9a-f]{7}|FAILED/i;

/** `certutil -hashfile`: for each file a heading, the digest and a status line. */
export const certutil: ManifestFormat = {
  name: "certutil",
  recognises: () => false,
  resembles(text) {
    const [heading = "", second = ""] = openingOf(text, 2).map((line) => line.trimEnd());
    return (
      STATUS.test(heading) || (isHeading(heading) && (looksLikeDigest(second) || isPairs(second) || NAME.test(heading)))
    );
  },
  read(text, fileName, contract) {
    const defaults = defaultsOf(fileName, contract);
    return listingOf(readLines(text, defaults), defaults);
  },
};

function isHeading(content: string): boolean {
  return content.endsWith(":") && LABEL.test(content);
}

function* readLines(text: string, defaults: Defaults): Iterable<Entry> {
  const undigested = ({ line }: Line) => problem(line, "no digest follows this heading");
  let heading: Line | undefined;
  for (const { line, content: padded } of boundedLinesOf(text)) {
    const content = padded.trimEnd();
    if (heading && !STATUS.test(content) && !isHeading(content)) {
      yield readDigestLine(heading.content, { line, content }, defaults);
      heading = undefined;
      continue;
    }
    if (heading) yield undigested(heading);
    heading = isHeading(content) ? { line, content } : undefined;
    if (heading) continue;
    if (!STATUS.test(content)) yield problem(line, 'the line is not a heading such as "SHA256 hash of a.csv:"');
    else if (FAILURE.test(content)) yield problem(line, `certutil could not hash a file: ${quoted(content)}`);
  }
  if (heading) yield undigested(heading);
}

function readDigestLine(heading: string, { line, content }: Line, defaults: Defaults): Entry {
  const { word, path: written } = NAME.exec(heading)?.groups ?? {};
  const path = written?.trimEnd() ?? defaults.path;
  if (path === undefined) {
    return problem(line, "the heading above is in a language whose file name cannot be read; save it as FILE.sha256");
  }
  const named = word ? { path, otherPaths: [word + path] } : { path };
  return digestEntry(line, named, content, { ...defaults, label: LABEL.exec(heading)?.[0] });
}
