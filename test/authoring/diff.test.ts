import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { diffContracts } from "../../shared/authoring/diff/diff.ts";
import { contractOf, portableContracts } from "./contracts.ts";

const diff = (before, after) => diffContracts(contractOf(before), contractOf(after));
const id = { name: "id", type: "integer" };
const note = { name: "note", type: "string" };
const table = (fields, schema = {}, more = {}) => ({
  tables: [{ files: "a*.csv", schema: { fields, ...schema }, ...more }],
});
const limited = (constraints) => table([{ ...id, constraints }]);
const rule = (keys) => ({ rules: [{ name: "r", ...keys }] });
const tables = (...globs) => ({ tables: globs.map((files) => ({ files })) });
const volume = { check: "record-count-deviation" };

describe("a change to a contract", () => {
  it.each([
    ["a description", table([id]), table([{ ...id, description: "Words" }]), ""],
    ["an owner", {}, { owner: { team: "data" } }, ""],
    [
      "tables swapped that differ in case",
      tables("a*.csv", "A*.csv"),
      tables("A*.csv", "a*.csv"),
      "producer,consumers",
    ],
    [
      "tables swapped that differ in packing",
      tables("*.csv", "*.csv.gz"),
      tables("*.csv.gz", "*.csv"),
      "producer,consumers",
    ],
    ["restricted made public", { classification: "restricted" }, { classification: "public" }, "consumers"],
    ["restricted made confidential", { classification: "restricted" }, { classification: "confidential" }, "consumers"],
    ["confidential dropped", { classification: "confidential" }, {}, "consumers"],
    ["confidential made restricted", { classification: "confidential" }, { classification: "restricted" }, ""],
    ["internal made public", { classification: "internal" }, { classification: "public" }, ""],
    ["personal dropped", table([{ ...id, personal: true }]), table([id]), "consumers"],
    ["personal added", table([id]), table([{ ...id, personal: true }]), ""],
    ["a longer wait", {}, { delivery: { wait: "2h" } }, ""],
    ["a shorter wait", {}, { delivery: { wait: "1m" } }, "producer"],
    ["a prefix", {}, { prefix: "other" }, "producer,consumers"],
    ["a column removed", table([id, note]), table([id]), "consumers"],
    ["a column that files must now have", table([id]), table([id, note]), "producer"],
    [
      "a column that files may leave out",
      table([id], { fieldsMatch: "superset" }),
      table([id, note], { fieldsMatch: "superset" }),
      "",
    ],
    ["columns reordered", table([id, note]), table([note, id]), ""],
    [
      "columns reordered with no header",
      ...[
        [id, note],
        [note, id],
      ].map((fields) => table(fields, {}, { dialect: { headerRows: 0 } })),
      "producer,consumers",
    ],
    ["a wider type", table([id]), table([{ ...id, type: "number" }]), "consumers"],
    ["another type", table([id]), table([{ ...id, type: "date" }]), "producer,consumers"],
    ["a value required", table([id]), limited({ required: true }), "producer"],
    ["a value no longer required", limited({ required: true }), limited({ required: false }), "consumers"],
    ["a higher minimum", limited({ minimum: 9 }), limited({ minimum: 10 }), "producer"],
    ["a higher maximum", limited({ maximum: 9 }), limited({ maximum: 10 }), "consumers"],
    ["a smaller enum", limited({ enum: [1, 2] }), limited({ enum: [1] }), "producer"],
    ["an enum reordered", limited({ enum: [1, 2] }), limited({ enum: [2, 1] }), ""],
    ["a key dropped", table([id], { primaryKey: "id" }), table([id]), "consumers"],
    ["a table named", table([id]), table([id], {}, { name: "a" }), ""],
    [
      "distinct tables reordered",
      tables("a*.csv", "b*.csv", "c*.csv"),
      { ...tables("b*.csv", "a*.csv", "c*.csv"), domain: "d" },
      "",
    ],
    ["overlapping tables reordered", tables("a*.csv", "*b.csv"), tables("*b.csv", "a*.csv"), "producer,consumers"],
    ["metadata required", {}, { metadata: { site: { required: true } } }, "producer"],
    ["metadata asked for with a warning", {}, { metadata: { site: { required: true, severity: "warning" } } }, ""],
    ["a rule that warns", {}, rule(volume), ""],
    ["a rule that now quarantines", rule(volume), rule({ ...volume, action: "quarantine" }), "producer"],
    [
      "a rule renamed",
      rule({ check: "required-files", files: "a" }),
      rule({ name: "s", check: "required-files", files: "a" }),
      "",
    ],
    ["a built-in check waived", {}, rule({ check: "digest-mismatch", severity: "warning" }), "consumers"],
    ["a waiver withdrawn", rule({ check: "digest-mismatch", severity: "warning" }), {}, "producer"],
    ["a warning made an error", {}, rule({ check: "digest-unclaimed", severity: "error" }), "producer"],
    [
      "more rows tolerated",
      rule({ check: "row-invalid", tolerance: "1%" }),
      rule({ check: "row-invalid", tolerance: "2%" }),
      "consumers",
    ],
  ])("is judged for %s", (_, before, after, parties) => {
    const changes = diff(before, after);
    expect(changes).not.toEqual([]);
    expect([...new Set(changes.flatMap(({ breaks }) => breaks))].join()).toBe(parties);
  });

  it("is worded as the contract spells it", () => {
    expect(
      diff({ ...rule(volume) }, { delivery: { wait: "90m" }, ...rule({ ...volume, tolerance: "7%" }) }),
    ).toMatchObject([
      { message: "delivery.wait changes from 1h to 90m" },
      { subject: ['rule "r"'], message: "tolerance changes from 30% to 7%" },
    ]);
  });

  it("is none where a default is only written out", () => {
    expect(diff({}, { prefix: "lab/", delivery: { wait: "60m" } })).toEqual([]);
  });

  it("is breaking, and says why, where the key is not known", () => {
    const contract = contractOf({});
    expect(diffContracts(contract, { ...contract, delivery: { ...contract.delivery, novel: 1 } })).toEqual([
      {
        subject: [],
        message: "delivery.novel is now 1; the effect of this key is not known",
        breaks: ["producer", "consumers"],
      },
    ]);
  });

  it("is found between any two contracts that differ, and never within one", () => {
    const property = fc.property(portableContracts, portableContracts, (a, b) => {
      expect(diffContracts(a, structuredClone(a))).toEqual([]);
      const messages = diffContracts(a, b).map(({ message }) => message);
      expect(messages.length > 0).toBe(JSON.stringify(a) !== JSON.stringify(b));
      expect(messages.join()).not.toContain("is not known");
    });
    fc.assert(property, { seed: 5, numRuns: 50 });
  });
});
