import { algorithmCalled, type Digests } from "../../digest/algorithms.ts";
import { readDigest } from "../../digest/spelling.ts";
import { MalformedError } from "../document.ts";
import type { Entry, ManifestFormat } from "../format.ts";
import { defaultsOf } from "../lists/defaults.ts";
import { boundedLinesOf, type Line, openingOf, problem, remark } from "../lists/lines.ts";
import { listingOf } from "../lists/rebase.ts";
import { quoted } from "../text.ts";

const SIGNATURE = "%%%% HASHDEEP-1.0";
const COLUMNS = /^%%%% size,(?<labels>.+),filename\s*$/;

export const hashdeep: ManifestFormat = {
  name: "hashdeep",
  recognises: (fileName) => /(^|[-_.])hashdeep(\.txt|\.csv)?$/i.test(fileName) && fileName.includes("."),
  resembles: (text) => openingOf(text, 1)[0]?.trimEnd() === SIGNATURE,
  read: (text, fileName, contract) => listingOf(readLines(text), defaultsOf(fileName, contract)),
};

/** Several runs may follow each other, each with its own columns. */
function* readLines(text: string): Iterable<Entry> {
  let labels: string[] | undefined;
  for (const each of boundedLinesOf(text)) {
    const { line, content } = each;
    if (content.trimEnd() === SIGNATURE) continue;
    const declared = COLUMNS.exec(content)?.groups?.labels;
    if (declared) {
      labels = declared.split(",");
      const unknown = labels.filter((label) => !algorithmCalled(label));
      const cause = `its digests in ${quoted(unknown.join(","))} cannot be checked`;
      if (unknown.length === labels.length) throw new MalformedError(`${cause}; use hashdeep -c sha256`, { line });
      if (unknown.length > 0) yield remark(line, `${cause}, and the others were`);
    } else if (labels) yield readRow(each, labels);
    else throw new MalformedError('no line such as "%%%% size,md5,filename" has named the columns', { line });
  }
}

function readRow({ line, content }: Line, labels: readonly string[]): Entry {
  const [size = "", ...cells] = content.split(",");
  // Commas in a name are not quoted.
  const path = cells.slice(labels.length).join(",");
  if (!/^\d{1,15}$/.test(size) || path === "") {
    return problem(line, "the line is not a size, a digest for each column and a file name");
  }
  const digests: Digests = {};
  for (const [index, label] of labels.entries()) {
    if (!algorithmCalled(label)) continue;
    const reading = readDigest(cells[index] ?? "", label);
    if ("problem" in reading) return problem(line, reading.problem);
    digests[reading.algorithm] = reading.hex;
  }
  return { kind: "claim", line, claim: { path, digests, size: Number(size) } };
}
