import { readDigest } from "../../digest/spelling.ts";
import type { Entry, ManifestFormat } from "../format.ts";

const LIST_NAMES = [/SUMS(\.txt)?$/, /(^|[-_. ])(md5|sha\d+|check)[-_]?sums?(\.txt)?$/i];
/** Also algorithms that are not supported, lest their digests be taken by their length for another's. */
const ALGORITHM_IN_NAME =
  /(?<![a-z0-9])(md[245]|sha3[-_]\d+|sha[-_]?512[-_]2\d\d|sha2?[-_]?(?:1|224|256|384|512)|b[23](?=sum)|blake\w*|xxh\d*|crc\d+\w*|sm3)(?!\d)/gi;

/** Room for a digest and the longest path with every byte escaped. It also bounds the work of the patterns below. */
const MAX_LINE_CHARACTERS = 4096;
/** BSD's `SHA256 (a.csv) = …` and OpenSSL's `SHA2-256(a.csv)= …`. */
const TAGGED = /^(?<label>[a-z][\w/-]{1,15}) ?\((?<path>.*)\) ?= ?(?<digest>\S+)\s*$/is;
/** All that follows GNU's marker, a second space or `*`, is the name. */
const UNTAGGED = /^(?<digest>\S+)(?:[ \t]\*|\x20\x20|[ \t])(?<path>.+)$/s;
const ESCAPES = new Map([
  ["\\\\", "\\"],
  ["\\n", "\n"],
  ["\\r", "\r"],
]);

export const checksumList: ManifestFormat = {
  name: "checksum-list",
  recognises: (fileName) => LIST_NAMES.some((pattern) => pattern.test(fileName)),
  read(text, fileName) {
    const label = fileName.match(ALGORITHM_IN_NAME)?.at(-1);
    return { metadata: {}, entries: readChecksumLines(text, { label }) };
  },
};

interface Defaults {
  /** The algorithm of a line that names none. */
  readonly label: string | undefined;
  /** The file of a line that names none. */
  readonly path?: string;
}

export function* readChecksumLines(text: string, defaults: Defaults): Iterable<Entry> {
  for (let start = 0, line = 1; start < text.length; line++) {
    const lineEnd = text.indexOf("\n", start);
    const end = lineEnd === -1 ? text.length : lineEnd;
    const content = text.slice(start, end).trimStart();
    start = end + 1;
    // Control-Z ends the files of some Windows programs.
    if (content === "" || content === "\x1a" || content.startsWith("#")) continue;
    yield readLine(content, line, defaults);
  }
}

function readLine(content: string, line: number, defaults: Defaults): Entry {
  const problem = (cause: string): Entry => ({ kind: "problem", line, cause });
  if (content.length > MAX_LINE_CHARACTERS) return problem("the line is too long to be a digest and a file name");

  const isEscaped = content.startsWith("\\");
  const body = isEscaped ? content.slice(1) : content;
  const isBare = !/\s/.test(body.trimEnd());
  const parts = (TAGGED.exec(body) ?? (isBare ? null : UNTAGGED.exec(body)))?.groups;
  const { label = defaults.label, digest = body.trimEnd(), path: written } = parts ?? {};
  if (!/^[\w+/=]{8,}$/.test(digest)) return problem("the line is not a digest followed by a file name");
  const reading = readDigest(digest, label);
  if ("problem" in reading) return problem(reading.problem);

  // Tools write `-` or `stdin` for what was piped to them.
  const isPiped = written === "-" || (written === "stdin" && parts?.label !== undefined);
  const path = written === undefined || isPiped ? defaults.path : written;
  if (path === undefined) return problem("the digest has no file name after it");
  if (isEscaped && path.match(/\\.?/gs)?.some((sequence) => !ESCAPES.has(sequence))) {
    return problem("the file name has an escape other than \\\\, \\n and \\r");
  }
  const name = isEscaped ? path.replace(/\\./gs, (sequence) => ESCAPES.get(sequence) ?? sequence) : path;
  return { kind: "claim", line, claim: { path: name, digests: { [reading.algorithm]: reading.hex } } };
}
