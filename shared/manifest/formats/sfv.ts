import type { Entry, ManifestFormat } from "../format.ts";
import { type Defaults, defaultsOf } from "../lists/defaults.ts";
import { boundedLinesOf, openingOf, problem } from "../lists/lines.ts";
import { listingOf } from "../lists/rebase.ts";
import { digestEntry } from "../lists/stated-digest.ts";

const ENTRY = /^(?<path>.*\S)[ \t]+(?<crc>[0-9a-f]{8})\s*$/is;
/** A checksum list's lines may end in eight hex digits too. */
const OTHER_FORMAT = /^(\\?[0-9a-f]{8,}[ \t]|\d+ \d+ |[\w/-]+ ?\(.*\) ?= \w+\s*$)/is;

/** Simple File Verification: a name, and then its zip-style CRC32. */
export const sfv: ManifestFormat = {
  name: "sfv",
  recognises: (fileName) => /.\.sfv$/is.test(fileName),
  resembles(text) {
    const opening = openingOf(text, 3, ";");
    return opening.length > 0 && opening.every((line) => ENTRY.test(line) && !OTHER_FORMAT.test(line));
  },
  read(text, fileName, contract) {
    const defaults = { ...defaultsOf(fileName, contract), label: "crc32" };
    return listingOf(readLines(text, defaults), defaults);
  },
};

function* readLines(text: string, defaults: Defaults): Iterable<Entry> {
  for (const { line, content } of boundedLinesOf(text, ";")) {
    const { path, crc } = ENTRY.exec(content)?.groups ?? {};
    yield path && crc
      ? digestEntry(line, { path: /^"(.+)"$/s.exec(path)?.[1] ?? path }, crc, defaults)
      : problem(line, "the line is not a file name followed by the 8 hex digits of a CRC32");
  }
}
