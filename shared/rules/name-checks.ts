import type { Contract } from "../contract/contract.ts";
import { matchesAny } from "../contract/globs.ts";
import { type RuleOf, rulesOf } from "../contract/rules.ts";
import type { Table } from "../contract/tables.ts";
import { nameOf } from "../manifest/paths.ts";
import { quoted } from "../manifest/text.ts";
import { compilePattern } from "../rows/pattern.ts";
import { type DeliveryCheck, invalidMetadata } from "./delivery-check.ts";
import { partitionValue } from "./described-file.ts";
import { failure, warning } from "./finding.ts";
import { tableFor } from "./table-for.ts";
import { holdsFor, ruledBy } from "./tune.ts";
import { type Clock, valueCheck } from "./value.ts";

/** The rules on each file's path. */
export function nameChecks({ rules }: Contract, clock: Clock): DeliveryCheck[] {
  return [
    ...rulesOf(rules, "file-name").map(fileName),
    ...rulesOf(rules, "partition").map((rule) => partition(rule, clock)),
  ];
}

/** The rules on which files a delivery has. */
export function presenceChecks(manifest: string, contract: Contract): DeliveryCheck[] {
  const required = rulesOf(contract.rules, "required-files");
  return [
    ...required.flatMap((rule) => rule.files.map((glob) => requiredFile(rule, glob, manifest))),
    unmatchedTables(manifest, contract),
  ];
}

function fileName(rule: RuleOf<"file-name">): DeliveryCheck {
  const pattern = compilePattern(rule.pattern);
  return {
    *file({ path }) {
      if (!holdsFor(rule, path) || pattern.test(nameOf(path))) return;
      yield ruledBy(rule, invalidMetadata(path, `The name of ${path} does not match the pattern ${rule.pattern}.`));
    },
  };
}

function partition(rule: RuleOf<"partition">, clock: Clock): DeliveryCheck {
  const { key, required = true } = rule;
  const problemOf = valueCheck(rule, clock);
  return {
    *file({ path }) {
      if (!holdsFor(rule, path)) return;
      const value = partitionValue(path, key);
      const problem = value === undefined ? required && "is not given, by a folder named key=value" : problemOf(value);
      if (problem) yield ruledBy(rule, invalidMetadata(path, `In the path ${path}, ${quoted(key)} ${problem}.`));
    },
  };
}

function requiredFile(rule: RuleOf<"required-files">, glob: string, manifest: string): DeliveryCheck {
  const globs = [glob];
  let isListed = false;
  return {
    file({ path }) {
      isListed ||= matchesAny(globs, path);
      return [];
    },
    *finish() {
      if (isListed) return;
      const finding = failure("file-required", {
        file: manifest,
        expected: glob,
        message: `${manifest} lists no file that matches ${quoted(glob)}, which the contract requires.`,
        nextStep: "Ask the producer for the file, and for a manifest that lists it.",
      });
      yield ruledBy(rule, finding);
    },
  };
}

function unmatchedTables(manifest: string, contract: Contract): DeliveryCheck {
  const unmatched = new Set<Table | undefined>(contract.tables);
  return {
    file({ path }) {
      if (unmatched.size > 0) unmatched.delete(tableFor(path, contract));
      return [];
    },
    finish: () =>
      contract.tables
        .filter((table) => unmatched.has(table))
        .map(({ files }) =>
          warning("table-unmatched", {
            file: manifest,
            message: `No file of ${manifest} belongs to the table ${files.map(quoted).join(" or ")}, so its rules checked nothing.`,
            nextStep: "Check the glob, and that no earlier table takes its files.",
          }),
        ),
  };
}
