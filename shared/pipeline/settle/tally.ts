import { Buffer } from "node:buffer";
import type { PagedList } from "../../ledger/items/paged-list.ts";
import type { Judgement, Tally } from "../../ledger/items/phase.ts";
import type { Payload } from "../../manifest/reading.ts";
import { type Finding, type FindingCode, verdictOf, worstOf } from "../../rules/finding.ts";
import type { Commit } from "./commit.ts";
import { manifestPart } from "./documents.ts";
import { fails, type Pin } from "./pin.ts";

/** How many findings go into an item or a message. Reports and receipts have all. */
const FIRST_FINDINGS = 20;
const FIRST_FINDINGS_BYTES = 24_000;
const TELLING: readonly FindingCode[] = ["size-mismatch", "record-count-mismatch"];
const SEVERITY_ORDER = { error: 0, warning: 1, info: 2 };

export function firstFindings(findings: readonly Finding[]): Finding[] {
  const sorted = findings.toSorted((a, b) => SEVERITY_ORDER[a.severity] - SEVERITY_ORDER[b.severity]);
  let bytes = 0;
  return sorted.slice(0, FIRST_FINDINGS).filter((finding, index) => {
    bytes += Buffer.byteLength(JSON.stringify(finding));
    return index === 0 || bytes <= FIRST_FINDINGS_BYTES;
  });
}

/** `findings` are the manifest's own. */
export function startTally(pins: PagedList, findings: readonly Finding[]): Tally {
  const sums = { bytes: 0, payload: { files: 0, bytes: 0 }, failedFiles: 0, findingCount: 0 };
  const times = { lastChangeAt: 0, lastOverwriteOfUnreleasedAt: 0 };
  const empty: Tally = { pins, verdict: "pass", findings: [], ownFindings: [], failsAnew: false, ...sums, ...times };
  return withOwnFindings(empty, findings);
}

export function withOwnFindings(tally: Tally, findings: readonly Finding[]): Tally {
  const verdict = verdictOf(findings);
  return {
    ...tally,
    verdict: worstOf([tally.verdict, verdict]),
    findings: firstFindings([...tally.findings, ...findings]),
    ownFindings: firstFindings([...tally.ownFindings, ...findings]),
    findingCount: tally.findingCount + findings.length,
    // Totals are off whenever a file is, and then say nothing new.
    failsAnew: tally.failsAnew || (verdict === "fail" && tally.failedFiles === 0),
  };
}

/** `list` is the tally's list of pins, with `pins` added. */
export function addToTally(tally: Tally, list: PagedList, pins: readonly Pin[], payload?: Payload): Tally {
  const findings = pins.flatMap((pin) => pin.findings);
  const failing = pins.filter(fails);
  const files = pins.flatMap(({ file }) => file ?? []);
  const latest = (time: number, { changedAt }: { changedAt: number }) => Math.max(time, changedAt);
  const bytesOf = (some: readonly Pin[]) => some.reduce((bytes, { file }) => bytes + (file?.size ?? 0), 0);
  // Two claims can come to mean one key, which is still one file.
  const inPayload = [...new Map(pins.map((pin) => [pin.key, pin])).values()].filter(
    ({ file, claim }) => file && payload && claim.path.startsWith(payload.prefix),
  );
  return {
    ...tally,
    pins: list,
    bytes: tally.bytes + bytesOf(pins.filter(({ claim }) => claim.role !== "control")),
    payload: { files: tally.payload.files + inPayload.length, bytes: tally.payload.bytes + bytesOf(inPayload) },
    verdict: worstOf([tally.verdict, verdictOf(findings)]),
    failedFiles: tally.failedFiles + failing.length,
    findings: firstFindings([...tally.findings, ...findings]),
    findingCount: tally.findingCount + findings.length,
    failsAnew: tally.failsAnew || failing.some(({ repeat }) => !repeat),
    lastChangeAt: files.reduce(latest, tally.lastChangeAt),
    lastOverwriteOfUnreleasedAt: files
      .filter(({ overwroteUnreleased }) => overwroteUnreleased)
      .reduce(latest, tally.lastOverwriteOfUnreleasedAt),
  };
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

export function summaryOf({ verdict, pins, failedFiles, findings, findingCount }: Tally): string {
  if (verdict !== "fail") {
    return `${counted(pins.count, "file")} passed${verdict === "warn" ? `, with ${counted(findingCount, "finding")}` : ""}.`;
  }
  // A diagnosis, or a wrong size or count, says more than a wrong digest.
  const [first] = findings;
  const telling = findings.find(({ file, code }) => file === first?.file && TELLING.includes(code));
  const cause =
    (findings.find(({ file, diagnosis }) => file === first?.file && diagnosis) ?? telling ?? first)?.message ?? "";
  return failedFiles > 1
    ? `${failedFiles.toLocaleString("en-US")} of ${counted(pins.count, "file")} failed. ${cause}`
    : cause;
}

/** Writes the verdict into the ledger, before anything is done about it. */
export function recordJudgement(commit: Commit, tally: Tally, at: number, contractVersion: string | null): Judgement {
  const { manifest } = commit.progress;
  const failed = tally.verdict === "fail";
  const record = commit.record({
    id: commit.revision,
    outcome: failed ? "failed" : "passed",
    summary: summaryOf(tally),
    manifest: manifest ? manifestPart(manifest) : null,
    contractVersion,
    metadata: manifest?.metadata,
    files: tally.pins,
    findings: tally.findings,
    findingCount: tally.findingCount,
  });
  commit.show(commit.revision, "checking", failed ? "Being quarantined." : "Being released.", {
    judgement: record.sequence,
  });
  return { ...tally, at: Math.max(at, tally.lastChangeAt), contractVersion, record };
}
