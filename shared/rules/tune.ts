import type { Contract } from "../contract/contract.ts";
import { matchesAny } from "../contract/globs.ts";
import type { Consequence } from "../contract/rule-keys.ts";
import type { Finding } from "./finding.ts";

/** Their rules may pick a column or a kind of change, so they are tuned where they are found. */
const TUNED_WHERE_FOUND: readonly Finding["code"][] = ["row-invalid", "schema-drift"];

/** Gives each finding of a built-in check the severity and action of the first rule that names that check. */
export function tuned(findings: readonly Finding[], { rules }: Contract): Finding[] {
  return findings.map((finding) => {
    if (finding.rule !== undefined || TUNED_WHERE_FOUND.includes(finding.code)) return finding;
    const rule = rules.find((each) => each.check === finding.code && holdsFor(each, finding.file));
    return rule ? ruledBy(rule, finding) : finding;
  });
}

export function holdsFor(
  { files }: { readonly name: string; readonly files?: readonly string[] },
  file: string | undefined,
): boolean {
  return files === undefined || (file !== undefined && matchesAny(files, file));
}

/** Where a rule states only one of severity and action, the other follows: errors quarantine, and nothing else does. */
export function ruledBy(rule: Consequence & { readonly name: string }, finding: Finding): Finding {
  const stops = rule.action ? rule.action === "quarantine" : (rule.severity ?? finding.severity) === "error";
  const milder = {
    severity: finding.severity === "error" ? "warning" : finding.severity,
    action: finding.action === "quarantine" || rule.severity === "info" ? "continue" : finding.action,
  } as const;
  return {
    ...finding,
    rule: rule.name,
    severity: rule.severity ?? (stops ? "error" : milder.severity),
    action: rule.action ?? (stops ? "quarantine" : milder.action),
  };
}
