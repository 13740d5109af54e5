import { quoted } from "../manifest/text.ts";
import type { NamedRule } from "../rules/delivery-check.ts";
import { type Finding, information } from "../rules/finding.ts";
import { ruledBy } from "../rules/tune.ts";

export const NO_HISTORY = "past releases are known only to a running gate";

const ALERT = { severity: "warning", action: "alert" } as const;

export function anomaly(
  rule: NamedRule,
  details: Pick<Finding, "file" | "message" | "column" | "expected" | "actual">,
): Finding {
  const nextStep = "Ask the producer whether this is expected. If it often is, loosen the rule.";
  return ruledBy(rule, { code: "history-anomaly", ...ALERT, ...details, nextStep });
}

/** For want of history, which is nobody's fault. */
export function notRun({ name }: NamedRule, file: string, cause: string): Finding {
  const message = `The rule ${quoted(name)} did not run on ${file}: ${cause}.`;
  return information("rule-not-run", { file, rule: name, message, nextStep: "Nothing needs to be done." });
}

/** For want of something in the delivery. That weighs as much as breaking the rule. */
export function cannotRun(rule: NamedRule, file: string, cause: string): Finding {
  const nextStep = "Ask the producer for what the rule needs, or change the rule.";
  return ruledBy(rule, { ...notRun(rule, file, cause), ...ALERT, nextStep });
}
