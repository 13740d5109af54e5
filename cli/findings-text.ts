import type { Colors } from "picocolors/types.js";
import { quoted } from "../shared/manifest/text.ts";
import type { Finding } from "../shared/rules/finding.ts";
import { printable } from "./terminal-text.ts";

const MAX_SAMPLES = 3;
const SEVERITY_COLORS = { error: "red", warning: "yellow", info: "cyan" } as const;

/** A heading that leads with the diagnosis, if there is one, and indented under it the cause, the values compared and the next step. */
export function findingLines(finding: Finding, colors: Colors): string[] {
  const {
    severity,
    code,
    diagnosis,
    file,
    line,
    expected,
    actual,
    message,
    nextStep,
    rule,
    samples = [],
    sensitive,
  } = finding;
  const heading = [colors[SEVERITY_COLORS[severity]](severity), colors.bold(diagnosis ?? code)];
  if (file !== undefined) heading.push(printable(line === undefined ? file : `${file}:${line}`));
  if (diagnosis !== undefined) heading.push(colors.dim(`(${code})`));
  if (rule !== undefined) heading.push(colors.dim(`(rule ${printable(rule)})`));

  const labelled = (label: string, value: string | number | undefined) =>
    value === undefined ? [] : [`  ${colors.dim(label.padEnd(8))}  ${printable(String(value))}`];

  return [
    heading.join(" "),
    `  ${printable(message)}`,
    ...labelled("column", finding.column),
    ...labelled("count", finding.count),
    ...labelled("expected", expected),
    ...labelled("actual", actual),
    ...(sensitive && samples.length > 0
      ? labelled("lines", `${samples.map((sample) => sample.line).join(", ")} (values withheld)`)
      : samples.slice(0, MAX_SAMPLES).flatMap((sample) => labelled(`line ${sample.line}`, quoted(sample.value)))),
    ...labelled("next", nextStep),
  ];
}
