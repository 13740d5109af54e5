import type { Contract } from "../../contract/contract.ts";
import { algorithmCalled } from "../../digest/algorithms.ts";
import { parseComposite } from "../../digest/composite.ts";
import { readDigest } from "../../digest/spelling.ts";
import { type Finding, failure } from "../../rules/finding.ts";
import { hasDigest } from "../../rules/judge-file.ts";
import type { Claim } from "../claim.ts";
import { MAX_FILES } from "../collect.ts";
import { MalformedError } from "../document.ts";
import { type Fields, readTop } from "../fields.ts";
import type { DescribedObject, ManifestContext, Reading } from "../reading.ts";
import { recognise } from "../recognise.ts";
import { shortScalars } from "../short-scalars.ts";
import { quoted } from "../text.ts";

const MAX_PROBLEMS = 20;
/** Where upload tools keep a digest of the whole file. The last is rclone's. */
const TOOL_DIGESTS = [
  ["checksum-sha256", "sha256"],
  ["content-sha256", "sha256"],
  ["content-md5", "md5"],
  ["md5chksum", "md5"],
] as const;

/** For a source that sends no manifest: `path` is a batch's marker or, where there are none, the one object. */
export async function readObjects(path: string, context: ManifestContext): Promise<Reading> {
  const { contract } = context;
  const isBatch = contract.manifest.marker !== undefined;
  const claims: Claim[] = [];
  const problems: Finding[] = [];
  for await (const object of context.objects()) {
    if (isBatch && recognise(object.path, contract).kind !== "file") continue;
    if (claims.length === MAX_FILES)
      throw new MalformedError("its batch has more than 500,000 files; split the delivery");
    try {
      claims.push(claimOf(object, contract.manifest));
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      if (problems.push(invalidMetadata(object.path, error.message)) === MAX_PROBLEMS) break;
    }
  }
  if (problems.length === 0 && claims.length === 0) problems.push(emptyBatch(path));
  return { claims: problems.length > 0 ? [] : claims, findings: problems, metadata: {} };
}

function claimOf({ path, metadata, checksums }: DescribedObject, settings: Contract["manifest"]): Claim {
  const document = { value: metadata, placeOf: () => ({ line: 1 }) };
  const claim: Claim = { path, ...readTop(document, (fields) => readMetadata(fields, settings)) };
  for (const { algorithm: label, value, composite } of checksums) {
    const algorithm = algorithmCalled(label);
    if (!algorithm) throw new MalformedError(`S3's checksum has the unknown algorithm ${quoted(label)}`);
    if (composite) {
      // It takes a guess at the part size to check one, so it is only for want of anything better.
      if (hasDigest(claim)) continue;
      const parsed = parseComposite(value, algorithm);
      if (!parsed) throw new MalformedError("S3's composite checksum does not say how many parts it has");
      claim.composite = { ...parsed, partSize: settings.partSize };
      continue;
    }
    const reading = readDigest(value, algorithm);
    if ("problem" in reading) throw new MalformedError(`in S3's checksum, ${reading.problem}`);
    // The producer's own digest stands. If S3 was sent other bytes, they must fail against it.
    claim.digests[algorithm] ??= reading.hex;
  }
  return claim;
}

function readMetadata(fields: Fields, { columns, algorithm, partSize }: Contract["manifest"]): Omit<Claim, "path"> {
  for (const name of [columns.digest, columns.algorithm, columns.size, columns.records]) {
    if (name !== undefined && !fields.has(name))
      fields.refuse(name, `it has no ${quoted(name)}, which the contract names`);
  }
  const claimed: Omit<Claim, "path"> = { digests: {} };
  const digestField = columns.digest ?? "checksum";
  const label = fields.text(columns.algorithm ?? "checksum-algorithm") ?? algorithm ?? algorithmCalled(digestField);
  for (const [name, defaultLabel] of [[digestField, label] as const, ...TOOL_DIGESTS]) {
    const text = fields.text(name);
    if (text !== undefined) fields.addDigest(claimed, name, text, defaultLabel, partSize);
  }
  fields.addNamedDigests(claimed, partSize);

  const size = fields.count(columns.size ?? "size");
  if (size !== undefined) claimed.size = size;
  const records = fields.count(columns.records ?? "record-count");
  if (records !== undefined) claimed.records = records;
  const sourceUrl = fields.text(columns.url ?? "source-url");
  if (sourceUrl) claimed.sourceUrl = sourceUrl;
  const metadata = shortScalars(fields.rest());
  if (Object.keys(metadata).length > 0) claimed.metadata = metadata;
  return claimed;
}

function invalidMetadata(file: string, cause: string): Finding {
  return failure("manifest-invalid", {
    file,
    message: `The metadata of ${file} is not valid: ${cause}.`,
    nextStep: "Ask the producer to upload the file again, with corrected metadata.",
  });
}

function emptyBatch(file: string): Finding {
  return failure("manifest-invalid", {
    file,
    message: `${file} closes a batch that has no files.`,
    nextStep: "Ask the producer whether the job wrote any. If it did, they must be sent before the marker.",
  });
}
