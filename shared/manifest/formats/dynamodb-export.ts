import { failure, information } from "../../rules/finding.ts";
import type { Claim } from "../claim.ts";
import { MalformedError } from "../document.ts";
import { type Fields, readTop } from "../fields.ts";
import type { Entry } from "../format.ts";
import { parseJson } from "../json-document.ts";
import { linesOf } from "../lists/lines.ts";
import { claimAsRead, loadControlFiles } from "../load.ts";
import { folderOf } from "../paths.ts";
import type { DocumentFormat, LoadedFile, Reading } from "../reading.ts";
import { shortScalars } from "../short-scalars.ts";
import { decodeText, quoted } from "../text.ts";
import { checkOwnMd5, checkOwnTotal } from "./own-checks.ts";
import { collectRebased, parentOf } from "./producer-keys.ts";

const LIST_NAME = "manifest-files.json";
const MAX_LINE_CHARACTERS = 8192;

export const dynamoDbExport: DocumentFormat = {
  name: "dynamodb-export",
  recognises: (fileName) => fileName === "manifest-summary.json",
  resembles: (top) => top.has("manifestFilesS3Key"),
  async read(document, file, context) {
    const controls = await loadControlFiles(context);
    const summary = readTop(document, readSummary);
    const list = controls.get(LIST_NAME);
    if (!list) return awaitingList(file.path);
    for (const [name, sidecar] of controls) {
      if (/\.(md5|checksum)$/.test(name)) checkOwnMd5(name.startsWith("manifest-files.") ? list : file, sidecar);
    }

    const rebase = (shared: string) => [placeOf(shared, summary.folder, list)] as const;
    const { claims, findings } = collectRebased(list.path, readList(list), rebase);
    if (claims.length === 0) return { claims, findings, metadata: {} };
    const counts = claims.map(({ records }) => records);
    findings.push(...checkOwnTotal(file.path, "items", summary.items, counts));
    if (summary.isIon) findings.push(itemsUncounted(file.path));
    const listed = summary.isIon ? claims.map(({ records: _, ...claim }) => claim) : claims;
    const asRead = Array.from(controls.values(), (control) => claimAsRead(control, "control"));
    return { claims: listed.concat(asRead), findings, metadata: summary.metadata };
  },
};

function readSummary(top: Fields) {
  const metadata = shortScalars(top.rest());
  const listKey = top.text("manifestFilesS3Key") ?? top.refuse("manifestFilesS3Key", 'it has no "manifestFilesS3Key"');
  const isIon = top.text("outputFormat")?.toUpperCase() === "ION";
  return { folder: folderOf(listKey), items: top.count("itemCount"), isIon, metadata };
}

/** JSON Lines, whatever the name says. */
function* readList({ content: bytes }: LoadedFile): Iterable<Entry> {
  for (const { content, line } of linesOf(decodeText(bytes), "")) {
    try {
      if (content.length > MAX_LINE_CHARACTERS) throw new MalformedError("the line is too long to describe one file");
      yield { kind: "claim", line, claim: readTop(parseJson(content), readFile) };
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      yield { kind: "problem", line, cause: error.message };
    }
  }
}

/** Its `etag` is left alone, since that need not be a digest. */
function readFile(fields: Fields): Claim {
  const path = fields.text("dataFileS3Key") ?? fields.refuse("dataFileS3Key", 'a file has no "dataFileS3Key"');
  const claim: Claim = { path, digests: {} };
  const md5 = fields.text("md5Checksum");
  if (md5 !== undefined) fields.addDigest(claim, "md5Checksum", md5, "md5");
  const records = fields.count("itemCount");
  if (records !== undefined) claim.records = records;
  return claim;
}

/** A full export has its data below its own folder. Incremental exports share a `data/` beside theirs. */
function placeOf(shared: string, producerFolder: string, list: LoadedFile): string {
  const folder = folderOf(list.path);
  if (shared.startsWith(producerFolder)) return folder + shared.slice(producerFolder.length);
  const refusal = (why: string) =>
    new MalformedError(`its files are in ${quoted(shared)}, ${why}`, undefined, list.path);
  if (shared !== `${parentOf(producerFolder)}data/`) throw refusal("which is not a folder of this export");
  const parent = parentOf(folder);
  if (parent === undefined) throw refusal("beside the export's folder; the source must start at the folder above both");
  return `${parent}data/`;
}

function awaitingList(summaryPath: string): Reading {
  const file = folderOf(summaryPath) + LIST_NAME;
  const finding = failure("file-missing", {
    file,
    message: `${file}, which lists the export's files, is not there.`,
    nextStep: "Ask the producer to send the export's whole folder.",
  });
  return { claims: [], findings: [finding], metadata: {}, incomplete: true };
}

function itemsUncounted(file: string) {
  return information("manifest-note", {
    file,
    message: `${file} describes an export in Amazon Ion, whose items are not counted.`,
    nextStep: "To have them counted, ask the producer to export as DynamoDB JSON.",
  });
}
