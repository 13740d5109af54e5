import type { Colors } from "picocolors/types.js";
import type { LedgerRecord } from "../../shared/ledger/items/record.ts";
import { findingLines } from "../findings-text.ts";
import { printable } from "../terminal-text.ts";
import { counted, statusText, timeText } from "./delivery-text.ts";

const OUTCOME_WIDTH = "quarantined".length;
const SHORT_HASH_LENGTH = 12;

/** One line, and under a judgement what it was made from and what it found. */
export function recordLines(record: LedgerRecord, colors: Colors): string[] {
  const { at, outcome, summary, checkpoint, manifest, contractVersion, findings = [], findingCount = 0 } = record;
  const line = `${timeText(at)}  ${statusText(outcome, colors, OUTCOME_WIDTH)}  ${printable(summary)}`;
  if (outcome !== "passed" && outcome !== "failed") return [line];

  const grounds = [
    `checkpoint ${checkpoint}`,
    manifest ? `manifest version ${manifest.version}` : "no manifest",
    contractVersion ? `contract ${contractVersion.slice(0, SHORT_HASH_LENGTH)}` : "no contract",
  ];
  const details = [
    colors.dim(printable(grounds.join(", "))),
    ...findings.flatMap((each) => findingLines(each, colors)),
  ];
  if (findingCount > findings.length) details.push(`and ${counted(findingCount - findings.length, "more finding")}`);
  return [line, ...details.map((detail) => `  ${detail}`)];
}
