import type { Colors } from "picocolors/types.js";
import type { Finding } from "../shared/rules/finding.ts";
import { printable } from "./terminal-text.ts";

const SEVERITY_COLORS = { error: "red", warning: "yellow", info: "cyan" } as const;

/** A heading that leads with the diagnosis, if there is one, and indented under it the cause, the values compared and the next step. */
export function findingLines(finding: Finding, colors: Colors): string[] {
  const { severity, code, diagnosis, file, line, expected, actual, message, nextStep } = finding;
  const heading = [colors[SEVERITY_COLORS[severity]](severity), colors.bold(diagnosis ?? code)];
  if (file !== undefined) heading.push(printable(line === undefined ? file : `${file}:${line}`));
  if (diagnosis !== undefined) heading.push(colors.dim(`(${code})`));

  const labelled = (label: string, value: string | number | undefined) =>
    value === undefined ? [] : [`  ${colors.dim(label.padEnd(8))}  ${printable(String(value))}`];

  return [
    heading.join(" "),
    `  ${printable(message)}`,
    ...labelled("expected", expected),
    ...labelled("actual", actual),
    ...labelled("next", nextStep),
  ];
}
