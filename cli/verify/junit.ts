import picocolors from "picocolors";
import { type Finding, verdictOf } from "../../shared/rules/finding.ts";
import type { DeliveryReport, VerifyReport } from "../../shared/verify/report.ts";
import { findingLines } from "../findings-text.ts";
import { printable } from "../terminal-text.ts";

const PLAIN = picocolors.createColors(false);
const DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>';

/** A suite for each delivery, with a case for its manifest, for each listed file, and for any other with a finding. */
export function junitReport({ deliveries }: VerifyReport): string {
  return document(deliveries.flatMap(suite));
}

/** For a run with no verdict, so that CI does not show an earlier run's report. */
export function junitError(message: string): string {
  const testCase = element("testcase", { classname: "smartrun", name: "verify" }, element("error", { message }));
  return document(element("testsuite", { name: "smartrun", tests: 1, failures: 0, errors: 1 }, testCase));
}

function document(suites: readonly string[]): string {
  return [DECLARATION, ...element("testsuites", { name: "smartrun verify" }, suites), ""].join("\n");
}

function suite({ manifest, files, findings }: DeliveryReport): string[] {
  const name = manifest ?? "(no manifest)";
  const cases = new Map([name, ...files.map(({ path }) => path)].map((path): [string, Finding[]] => [path, []]));
  for (const finding of findings) {
    const path = finding.file ?? name;
    if (!cases.has(path)) cases.set(path, []);
    cases.get(path)?.push(finding);
  }
  const failures = [...cases.values()].filter((found) => verdictOf(found) === "fail").length;
  const children = [...cases].flatMap(([path, found]) =>
    element("testcase", { classname: name, name: path }, outcome(found)),
  );
  return element("testsuite", { name, tests: cases.size, failures, errors: 0 }, children);
}

function outcome(findings: readonly Finding[]): string[] {
  if (findings.length === 0) return [];
  const text = findings
    .flatMap((finding) => findingLines(finding, PLAIN))
    .map(escaped)
    .join("\n");
  const failing = findings.filter(({ action }) => action === "quarantine");
  const cause = failing.find(({ diagnosis }) => diagnosis) ?? failing[0];
  if (!cause) return [`<system-out>${text}</system-out>`];
  return [`<failure${attributes({ type: cause.code, message: cause.message })}>${text}</failure>`];
}

type Attributes = Readonly<Record<string, string | number>>;

function element(name: string, given: Attributes, children: readonly string[] = []): string[] {
  const start = `<${name}${attributes(given)}`;
  return children.length === 0 ? [`${start}/>`] : [`${start}>`, ...children.map((line) => `  ${line}`), `</${name}>`];
}

function attributes(given: Attributes): string {
  return Object.entries(given)
    .map(([name, value]) => ` ${name}="${escaped(String(value))}"`)
    .join("");
}

/** XML has no way to write a control character, a lone surrogate, U+FFFE or U+FFFF, so those are spelt out. */
function escaped(text: string): string {
  return printable(text)
    .replace(/[\ufffe\uffff]/g, (character) => `\\u${character.charCodeAt(0).toString(16)}`)
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
