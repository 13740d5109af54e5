import { Buffer } from "node:buffer";
import type { PagedList } from "../../ledger/items/paged-list.ts";
import type { Judgement, Tally } from "../../ledger/items/phase.ts";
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
  const verdict = verdictOf(findings);
  return {
    pins,
    bytes: 0,
    verdict,
    failedFiles: 0,
    findings: firstFindings(findings),
    findingCount: findings.length,
    failsAnew: verdict === "fail",
    lastChangeAt: 0,
    lastOverwriteOfUnreleasedAt: 0,
  };
}

/** `list` is the tally's list of pins, with `pins` added. */
export function addToTally(tally: Tally, list: PagedList, pins: readonly Pin[]): Tally {
  const findings = pins.flatMap((pin) => pin.findings);
  const failing = pins.filter(fails);
  const files = pins.flatMap(({ file }) => file ?? []);
  const latest = (time: number, { changedAt }: { changedAt: number }) => Math.max(time, changedAt);
  return {
    pins: list,
    bytes: files.reduce((bytes, { size }) => bytes + size, tally.bytes),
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
  // A wrong size or count says more than a wrong digest.
  const [first] = findings;
  const telling = findings.find(({ file, code }) => file === first?.file && TELLING.includes(code));
  const cause = (telling ?? first)?.message ?? "";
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
