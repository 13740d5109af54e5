import type { Entry, ManifestFormat } from "../format.ts";
import { type Defaults, defaultsOf } from "../lists/defaults.ts";
import { boundedLinesOf, openingOf, problem } from "../lists/lines.ts";
import { listingOf } from "../lists/rebase.ts";
import { digestEntry } from "../lists/stated-digest.ts";

const HEADING = /^(?:(?:Algorithm|Hash|Path)(?: +|$)){1,3}$/;
const RULE = /^-[- ]*$/;
const PROPERTY = /^(?<name>Algorithm|Hash|Path) +: (?<value>.*)$/s;
const USE_CSV = "ask for Get-FileHash | Export-Csv";

type Properties = Partial<Record<string, string>>;

/** What `Get-FileHash` shows, redirected to a file: a table, or the paragraphs of `Format-List`. */
export const powerShell: ManifestFormat = {
  name: "powershell",
  recognises: () => false,
  resembles(text) {
    const [first = "", second = ""] = openingOf(text, 2);
    return (HEADING.test(first) && RULE.test(second)) || PROPERTY.test(first);
  },
  read(text, fileName, contract) {
    const defaults = defaultsOf(fileName, contract);
    const read = PROPERTY.test(openingOf(text, 1)[0] ?? "") ? readParagraphs : readTable;
    return listingOf(read(text, defaults), defaults);
  },
};

function* readTable(text: string, defaults: Defaults): Iterable<Entry> {
  let columns: string[] = [];
  for (const { line, content } of boundedLinesOf(text)) {
    // Output that was appended to repeats its heading.
    if (HEADING.test(content)) columns = content.trimEnd().split(/ +/);
    else if (!RULE.test(content)) yield entryOf(line, cellsOf(content.trimEnd(), columns), defaults);
  }
}

/** Only the path may have spaces in it, so it is what remains when the other cells are taken from each end. */
function cellsOf(row: string, columns: readonly string[]): Properties {
  const wordsAndGaps = row.split(/( +)/);
  const wide = columns.includes("Path") ? columns.indexOf("Path") : columns.length - 1;
  const before = columns.slice(0, wide).map(() => wordsAndGaps.splice(0, 2)[0]);
  const after = columns.slice(wide + 1).map(() => wordsAndGaps.splice(-2).at(-1));
  const cells = [...before, wordsAndGaps.join(""), ...after.reverse()];
  return Object.fromEntries(columns.map((name, index) => [name, cells[index]]));
}

function* readParagraphs(text: string, defaults: Defaults): Iterable<Entry> {
  let properties: Properties = {};
  let [start, last] = [0, ""];
  for (const { line, content } of boundedLinesOf(text, "")) {
    const { name, value = content } = PROPERTY.exec(content)?.groups ?? {};
    if (name && name in properties) {
      yield entryOf(start, properties, defaults);
      [properties, start] = [{}, 0];
    }
    start ||= line;
    // A long value goes on in the next line.
    last = name ?? last;
    properties[last] = (properties[last] ?? "") + value;
  }
  yield entryOf(start, properties, defaults);
}

function entryOf(line: number, { Algorithm, Hash = "", Path }: Properties, defaults: Defaults): Entry {
  if ([Hash, Path].some((value) => /(…|\.\.\.)\s*$/.test(value ?? ""))) {
    return problem(line, `PowerShell cut the line to the width of its window; ${USE_CSV}`);
  }
  const path = Path?.trimEnd() || defaults.path;
  if (path === undefined) return problem(line, `it has no path, which PowerShell drops in a narrow window; ${USE_CSV}`);
  return digestEntry(line, { path }, Hash.trim(), { ...defaults, label: Algorithm?.trim() ?? defaults.label });
}
