import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { Contract } from "../../shared/contract/contract.ts";
import { loadContracts } from "../../shared/contract/sources.ts";
import { readContractFiles } from "../../shared/storage/contract-files.ts";
import { folderOf } from "../cli/folder-of.ts";
import { contractOf } from "../rules/judged.ts";

const page = (name) => readFileSync(join(import.meta.dirname, "../../docs", name), "utf8");
const schema = (...lines) =>
  ["tables:", "  - files: a.csv", "    schema:", ...lines.map((line) => `      ${line}`)].join("\n");
const field = (keys) => schema("fields:", `  - { name: id, ${keys} }`);
const rule = (keys) => `rules:\n  - { name: r, ${keys} }`;

describe("a contract's rules", () => {
  it.each([
    ["delivery:\n  expect: { cron: daily }", "3:13: delivery.expect.cron must be a cron expression"],
    ['delivery:\n  expect: { cron: "0 0 30 2 *" }', "no date fits it"],
    [
      'delivery:\n  expect: { cron: "0 6 * * *", timezone: Berlin }',
      "3:32: delivery.expect.timezone must be a time zone",
    ],
    ["metadata:\n  site: { requird: true }", '3:11: unknown key "requird"; did you mean "required"?'],
    ["metadata:\n  site: { pattern: '(?=a)' }", "3:11: metadata.site.pattern must be a regular expression"],
    ["metadata:\n  site: { minimum: 2, maximum: 1 }", "3:11: metadata.site.minimum is above the maximum"],
    ["metadata:\n  site: { type: integer, enum: [a] }", "is not a number"],
    ["corrections:\n  - { name: c, field: rows, rename: recordCount }", "are never corrected"],
    ["corrections:\n  - { name: c, field: a }", "one of rename, map and clamp"],
    [field("constraints: { patern: a }"), '6:38: unknown key "patern"; did you mean "pattern"?'],
    [field("required: true"), '6:23: unknown key "required"; it belongs under "constraints"'],
    [field("persnal: true"), 'did you mean "personal"?'],
    [field("type: int"), "6:23: tables.schema.fields.type must be one of"],
    [field("type: date, constraints: { minimum: soon }"), "6:11: tables.schema.fields cannot be checked"],
    [schema("fields: [{ name: id }]", "primarykey: id"), '6:7: unknown key "primarykey"'],
    [schema("fields: [{ name: id }]", "primaryKey: di"), '6:7: tables.schema.primaryKey names "di"'],
    [
      schema("fields: [{ name: id }]", "foreignKeys: [{ fields: id, reference: { resource: b, fields: id } }]"),
      'names "b", which is no table',
    ],
    ["tables:\n  - { files: a, schema: gone.json }", "3:17: tables.schema names a file that is not there"],
    ["tables:\n  - { files: a, schema: 'https://example.org/a.json' }", "the relative path"],
    ["tables:\n  - { files: a, encoding: klingon }", "klingon"],
    ["tables:\n  - { files: a, format: fixed }", "a position for every field"],
    ["tables:\n  - { name: a }", "tables.files is required"],
    ["tables:\n  - { files: a }\n  - { files: a }", '4:5: tables.name repeats "a"'],
    [rule("check: manifest-invalid, severity: info"), "3:16: rules.check must be one of digest-mismatch"],
    [rule("check: record-count-deviation, tolerance: 30"), "must be a percentage"],
    [rule("check: record-count-deviation, windw: 3"), 'did you mean "window"?'],
    [rule("check: repeated-content, table: a"), 'names "a", which is no table'],
    [rule("check: mean-jump"), 'needs an entry under "tables"'],
    [`${field("type: string")}\n${rule("check: row-invalid, column: di")}`, "which no table's schema has"],
  ])("are refused as %j", (text, problem) => expect(() => contractOf(`source: lab\n${text}\n`)).toThrow(problem));

  it("take both versions of Table Schema, with their annotations", () => {
    const fields = [
      { name: "a", unit: "mg", example: 1, rdfType: "x", categories: [{ value: 1, label: "Low" }, 2], type: "integer" },
      { name: "b", format: "default", groupChar: "", type: "number" },
    ];
    const given = {
      $schema: "x",
      fields,
      primaryKey: "a",
      missingValues: [{ value: "-", label: "Refused" }],
      foreignKeys: [{ fields: "b", reference: { fields: ["a"] } }],
    };
    expect(contractOf({ tables: [{ files: "*", schema: given }] }).tables[0].schema).toEqual({
      fields: [
        { name: "a", type: "integer", constraints: { enum: [1, 2] } },
        { name: "b", type: "number" },
      ],
      primaryKey: ["a"],
      missingValues: ["-"],
      uniqueKeys: [],
      foreignKeys: [{ fields: ["b"], reference: { resource: "", fields: ["a"] } }],
    });
  });
});

describe("a schema in a file of its own", () => {
  const load = (text) =>
    loadContracts(
      readContractFiles(
        folderOf({ "lab.yaml": "source: lab\ntables: [{ files: a, schema: ./a.yaml }]\n", "a.yaml": text }),
      ),
      { allowLoopback: false },
    );

  it("is no contract itself, and is part of the contract's version", () => {
    const [one, other] = [load("fields: [{ name: a }]"), load("fields: [{ name: b }]")];
    expect(one.map(({ contract }) => contract.tables[0].schema.fields)).toEqual([[{ name: "a", type: "any" }]]);
    expect(one[0].contractVersion).not.toBe(other[0].contractVersion);
  });

  it("has its problems named by its own lines", () => {
    expect(() => load("fields:\n  - name: a\n    constraints: { uniqe: true }\n")).toThrow(
      './a.yaml:3:20: unknown key "uniqe"',
    );
  });
});

describe("the reference", () => {
  function* propertiesOf(node) {
    if (typeof node !== "object" || node === null) return;
    yield* Object.entries(node.properties ?? {});
    for (const inner of Object.values(node)) yield* propertiesOf(inner);
  }
  const properties = [...propertiesOf(z.toJSONSchema(Contract, { io: "input" }))];

  it("describes every key for editors", () => {
    expect(properties.length).toBeGreaterThan(100);
    expect(properties.filter(([, { description }]) => !description).map(([key]) => key)).toEqual([]);
  });

  it("names every check", () => {
    const checks = properties.flatMap(([key, { enum: names }]) => (key === "check" ? names : []));
    expect(checks).toContain("sequence");
    expect(checks.filter((check) => !page("rules.md").includes(`\`${check}\``))).toEqual([]);
  });

  it.each(["contracts.md", "rules.md", "tables.md"])("has examples in %s that load", (name) => {
    const examples = Array.from(page(name).matchAll(/```yaml\n(source:[^`]+)```/g), ([, text]) => contractOf(text));
    expect(examples.length).toBeGreaterThan(0);
  });
});
