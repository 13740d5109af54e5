import { MalformedError } from "../document.ts";
import type { Entry, ManifestFormat } from "../format.ts";
import { linesOf, remark } from "../lists/lines.ts";

const BEGIN = /^-----BEGIN PGP SIGNED MESSAGE-----[ \t]*$/m;
const BEGIN_SIGNATURE = /^-----BEGIN PGP SIGNATURE-----[ \t]*$/m;
const END_SIGNATURE = /^-----END PGP SIGNATURE-----[ \t]*$/m;
const HEADERS = /^\n(?:(?:Hash|Charset|Comment): [^\n]*\n){0,16}[ \t]*\n/;

/** A list in any of `formats` inside PGP's armour. Only the signed part counts. */
export function clearSigned(formats: readonly ManifestFormat[], fallback: ManifestFormat): ManifestFormat {
  return {
    name: "clear-signed",
    recognises: (fileName) => /\.asc$/i.test(fileName) && fallback.recognises(fileName.slice(0, -".asc".length)),
    resembles: (text) => BEGIN.test(text) || BEGIN_SIGNATURE.test(text),
    read(text, fileName, contract) {
      const { signed, notes } = unwrap(text);
      const format = formats.find((each) => each.resembles?.(signed, contract)) ?? fallback;
      const { metadata, entries } = format.read(signed, fileName.replace(/\.asc$/i, ""), contract);
      return { metadata, entries: chained(notes, entries) };
    },
  };
}

/** A whole signature and nothing else, under the name that `gpg --armor --detach-sign` gives it. */
export function isDetachedSignature(text: string, fileName: string): boolean {
  if (!/\.asc$/i.test(fileName)) return false;
  const armour = text.trim();
  return find(BEGIN_SIGNATURE, armour, 0)?.start === 0 && find(END_SIGNATURE, armour, 0)?.end === armour.length;
}

/** The signed text keeps its line numbers. */
function unwrap(text: string): { signed: string; notes: Entry[] } {
  const begin = find(BEGIN, text, 0);
  if (!begin && !BEGIN_SIGNATURE.test(text)) return { signed: text, notes: [] };
  if (!begin) {
    throw new MalformedError("it has a detached signature, and no signed list");
  }
  const line = lineAt(text, begin.start);
  const headers = HEADERS.exec(text.slice(begin.end))?.[0];
  if (!headers) throw new MalformedError("PGP's headers and a blank line must follow this line", { line });
  const start = begin.end + headers.length;
  const signature = find(BEGIN_SIGNATURE, text, start);
  const end = signature && find(END_SIGNATURE, text, signature.end);
  if (!signature || !end)
    throw new MalformedError("the signed part has no whole signature, so it was cut short", { line });
  const second = find(BEGIN, text, begin.end);
  if (second) throw new MalformedError("a second signed part starts here", { line: lineAt(text, second.start) });

  const body = text.slice(start, signature.start).replace(/(^|\n)- /g, "$1");
  const notes = [
    remark(line, "it is signed, and the signature was not checked", "To check who signed it, run gpg --verify."),
    ...unsigned(text.slice(0, begin.start), 1),
    ...unsigned(text.slice(end.end), lineAt(text, end.end)),
  ];
  return { signed: "\n".repeat(lineAt(text, start) - 1) + body, notes };
}

function unsigned(text: string, firstLine: number): Entry[] {
  const [first] = linesOf(text);
  const cause = "the text that starts here is outside the signed part, and was left out";
  return first ? [{ kind: "unchecked", line: firstLine + first.line - 1, cause }] : [];
}

function find(pattern: RegExp, text: string, from: number): { start: number; end: number } | undefined {
  const match = pattern.exec(text.slice(from));
  return match ? { start: from + match.index, end: from + match.index + match[0].length } : undefined;
}

function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at !== -1 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

function* chained(first: Iterable<Entry>, second: Iterable<Entry>): Iterable<Entry> {
  yield* first;
  yield* second;
}
