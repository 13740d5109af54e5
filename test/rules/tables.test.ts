import { gzipSync } from "node:zlib";
import picocolors from "picocolors";
import { describe, expect, it } from "vitest";
import { reportLines } from "../../cli/verify/report-text.ts";
import { specKey } from "../../shared/rows/table-spec.ts";
import { failure } from "../../shared/rules/finding.ts";
import { judgeForeignKeys } from "../../shared/rules/foreign-keys.ts";
import { specFor } from "../../shared/rules/table-for.ts";
import { tuned } from "../../shared/rules/tune.ts";
import { verifyFile } from "../../shared/verify/verify-file.ts";
import { contractOf, judged, messages, NOW, outline, treeOf, withManifest } from "./judged.ts";

const ID = { name: "id", type: "integer", constraints: { minimum: 1 } };
const NAME = { name: "name", type: "string" };
const held = (body, { schema = {}, table = {}, ...keys } = {}) =>
  judged(withManifest({ "a.csv": body }), {
    tables: [{ files: "a.csv", schema: { fields: [ID, NAME], ...schema }, ...table }],
    ...keys,
  });
const rows = (...ids) => `id,name\n${ids.map((id) => `${id},x\n`).join("")}`;

describe("tuning a built-in check", () => {
  const found = [failure("size-mismatch", { file: "x/a.log", message: "", nextStep: "" })];

  it.each([
    [{ severity: "warning" }, "warning", "continue"],
    [{ action: "alert" }, "warning", "alert"],
    [{ severity: "error", action: "continue" }, "error", "continue"],
    [{ severity: "info", files: "*.csv" }, "error", "quarantine"],
  ])("%j gives %s and %s, however often it is applied", (keys, severity, action) => {
    const contract = contractOf({ rules: [{ name: "mine", check: "size-mismatch", ...keys }] });
    expect(tuned(found, contract)).toMatchObject([{ severity, action }]);
    expect(tuned(tuned(found, contract), contract)).toEqual(tuned(found, contract));
  });

  it("reaches unlisted files", async () => {
    const rules = [{ name: "strict", check: "file-unlisted", action: "quarantine" }];
    expect(outline(await judged({ ...withManifest({ a: "" }), b: "" }, { rules }))).toEqual(["error file-unlisted"]);
  });
});

describe("a table's globs", () => {
  const tables = [{ files: "results*.csv", schema: { fields: [ID, NAME] } }];

  it.each([
    ["Results2.CSV", rows(1, 0)],
    ["results3.csv.gz", gzipSync(rows(1, 0))],
    ["x/RESULTS4.csv.GZ", gzipSync(rows(1, 0))],
  ])("take %s", async (path, body) => {
    expect(outline(await judged(withManifest({ [path]: body }), { tables }))).toEqual(["error row-invalid id"]);
  });

  it("leave one finding, which can be tuned, for the tabular files that they miss", async () => {
    const missed = Object.fromEntries([..."abcdefg"].map((name) => [`${name}.csv`, rows(0)]));
    const files = withManifest({ "results.csv": rows(1), "readme.txt": "Hello", ...missed });
    const report = await judged(files, { tables });
    expect([report.verdict, ...outline(report)]).toEqual(["pass", "info file-uncovered"]);
    expect(messages(report)[0]).toMatch(/7 tabular files .*: a.csv, b.csv, c.csv, d.csv, e.csv and 2 more\.$/);
    const rules = [{ name: "all", check: "file-uncovered", severity: "error" }];
    expect((await judged(files, { tables, rules })).verdict).toBe("fail");
    expect(outline(await judged(files, {}))).toEqual([]);
  });
});

describe("failing rows", () => {
  it("are one finding for a column, with its lines in order", async () => {
    const { findings } = await held(rows(0, "x", 0, 4));
    const samples = [2, 3, 4].map((line, index) => ({ line, value: "0x0"[index] }));
    expect(findings).toMatchObject([{ code: "row-invalid", column: "id", count: 3, line: 2, samples }]);
    expect(findings[0].message).toBe('In 2 rows of a.csv, "id" is not at least 1. In 1 row, it is not an integer.');
  });

  it("are named by line where they have the wrong cells", async () => {
    expect(messages(await held("id,name\n1,x\n2\n3\n4,x\n"))).toEqual([
      "At line 3 and in 1 more row, a.csv has fewer cells than the table's 2 columns.",
    ]);
  });

  it("are tolerated up to the share and no further, and only of the kind that the rule names", async () => {
    const rules = [{ name: "few", check: "row-invalid", column: "ID", constraint: "range", tolerance: "25%" }];
    expect(outline(await held(rows(0, 1, 2, 3), { rules }))).toEqual(["warning row-invalid id"]);
    expect(outline(await held(rows(0, 1, 2), { rules }))).toEqual(["error row-invalid id"]);
    expect(outline(await held(rows(0, "x", 2, 3), { rules })).sort()).toEqual([
      "error row-invalid id",
      "warning row-invalid id",
    ]);
  });

  it("are a share of the sample, where there is one, which a finding states", async () => {
    const rules = [{ name: "few", check: "row-invalid", tolerance: "50%" }];
    const report = await held(rows(...Array(100).fill(0)), { rules, table: { sampleEvery: 10 } });
    expect(outline(report)).toEqual(["error row-invalid id", "info rows-sampled"]);
  });

  it("take the severity of the comparison that they break", async () => {
    const comparisons = [{ name: "rising", left: "id", operator: "<", right: "next", action: "alert" }];
    const { findings } = await held("id,next\n2,10\n3,3\n", {
      schema: { fields: [ID, { ...ID, name: "next" }] },
      table: { comparisons },
    });
    expect(findings).toMatchObject([{ rule: "rising", action: "alert", count: 1, line: 3 }]);
  });

  it.each([
    ["a personal column", { schema: { fields: [{ ...ID, personal: true }, NAME] } }, rows(1, 2, "SECRET")],
    ["a row with a personal column", { schema: { fields: [ID, { ...NAME, personal: true }] } }, rows(1, "2,SECRET")],
    [
      "a key with a personal part",
      { schema: { fields: [ID, { ...NAME, personal: true }], primaryKey: ["id", "name"] } },
      "id,name\n1,SECRET\n1,SECRET\n",
    ],
    ["a restricted source", { classification: "restricted" }, rows(1, 2, "SECRET")],
    ["a file with no header", { classification: "restricted" }, "1,SECRET\n2,y\n"],
  ])("are printed without their values, for %s", async (_, keys, body) => {
    const report = await held(body, keys);
    expect(report.verdict).toBe("fail");
    expect(reportLines({ verdict: "fail", deliveries: [report] }, picocolors.createColors(false)).join()).not.toContain(
      "SECRET",
    );
  });

  it("are otherwise printed with them", async () => {
    const lines = reportLines(
      { verdict: "fail", deliveries: [await held(rows(1, 2, "x"))] },
      picocolors.createColors(false),
    );
    expect(lines).toContain('    line 4    "x"');
  });

  it("need no second read when only words or severities change", () => {
    const keyOf = (field, rules = []) =>
      specKey(
        specFor(
          { path: "a.csv", digests: {} },
          contractOf({ tables: [{ files: "*", schema: { fields: [field] } }], rules }),
        ),
      );
    expect(
      keyOf({ ...ID, description: "More", personal: true }, [{ name: "r", check: "row-invalid", tolerance: "1%" }]),
    ).toBe(keyOf(ID));
    expect(keyOf({ ...ID, type: "number" })).not.toBe(keyOf(ID));
  });
});

describe("a control total that does not hold", () => {
  const table = { trailer: { startsWith: "T", totals: [{ column: "id", at: { cell: 2 } }] } };

  it("shows both sums, unless the source is confidential", async () => {
    expect((await held(`${rows(1, 2)}T,4\n`, { table })).findings).toMatchObject([
      { code: "total-mismatch", expected: "4", actual: "3" },
    ]);
    const [finding] = (await held(`${rows(1, 2)}T,4\n`, { table, classification: "confidential" })).findings;
    expect([finding.code, finding.expected, finding.actual]).toEqual(["total-mismatch", undefined, undefined]);
  });
});

describe("drift from a schema", () => {
  it.each([
    ["NAME,Id\nx,1\n", {}, []],
    ["id,name,ward\n1,x,7\n", {}, ['warning added "ward"']],
    ["id\n1\n", {}, ['error removed "name"']],
    ["id,label\n1,x\n", {}, ['error renamed "name" to "label"']],
    ["id,name\na,x\nb,y\n", {}, ['error retyped "id" from integer to string']],
    ["id,name,ward\n1,x,7\n", { fieldsMatch: "subset" }, []],
    ["id\n1\n", { fieldsMatch: "superset" }, []],
    ["name\nx\n", { fieldsMatch: "partial", primaryKey: "id" }, ['error removed "id"']],
    ["", {}, ['error none of the columns of its schema: "id", "name"']],
  ])("in %j under %j", async (body, schema, expected) => {
    const drift = (await held(body, { schema })).findings.filter(({ code }) => code === "schema-drift");
    expect(drift.map(({ severity, message }) => `${severity} ${/ has (.*)\.$/.exec(message)[1]}`)).toEqual(expected);
  });

  it.each([
    [{ classification: "restricted" }],
    [{ classification: "confidential" }],
    [{ schema: { fields: [ID, { ...NAME, personal: true }] } }],
  ])("names an undeclared column by its position under %j", async (keys) => {
    const { findings } = await held("id,nameSECRET1,SECRET2\n1,x,y\n", keys);
    expect(messages({ findings })).toEqual([
      'Against its schema, a.csv has renamed "name" (column 2).',
      "Against its schema, a.csv has added column 3.",
    ]);
    expect(findings).toMatchObject([
      { sensitive: true, samples: [{ value: "nameSECRET1" }] },
      { sensitive: true, samples: [{ value: "SECRET2" }] },
    ]);
    expect(JSON.stringify(findings.map(({ samples: _, ...rest }) => rest))).not.toContain("SECRET");
  });

  it("says to change the schema if the change is meant", async () => {
    expect((await held("id\n1\n")).findings[0].nextStep).toMatch(/change the schema for the next delivery\.$/);
  });

  it("is as grave as the contract says", async () => {
    const rules = [{ name: "fewer", check: "schema-drift", change: "removed", severity: "info" }];
    expect((await held("id\n1\n", { rules })).verdict).toBe("pass");
    expect((await held("id,label\n1,x\n", { rules })).verdict).toBe("fail");
  });
});

describe("a foreign key", () => {
  const refers = (resource) => ({
    fields: [ID, { name: "parent", type: "integer" }],
    foreignKeys: [{ fields: "parent", reference: { resource, fields: "id" } }],
  });
  const keys = {
    tables: [
      { name: "people", files: "people*", schema: { fields: [ID] } },
      { files: "visits*", schema: refers("people") },
    ],
  };
  const people = { "people1.csv": "id\n1\n", "people2.jsonl": '{"id":2}\n' };

  it("holds by value, across all the files of the table", async () => {
    const { findings } = await judged(
      withManifest({ "visits.csv": "id,parent\n1,01\n2,2\n3,9\n4,\n5,9\n", ...people }),
      keys,
    );
    expect(findings).toMatchObject([
      { code: "row-invalid", file: "visits.csv", column: "parent", count: 2, samples: [{ line: 4, value: "9" }] },
    ]);
  });

  it("may refer to a later row of the same file", async () => {
    const own = { tables: [{ files: "*", schema: refers("") }] };
    const report = await judged(withManifest({ "a.csv": "id,parent\n1,2\n2,\n", "b.csv": "id,parent\n3,1\n" }), own);
    expect(report.files.map(({ verdict }) => verdict)).toEqual(["pass", "fail"]);
  });

  it("is unchecked, and no pass, where the table or one of its files is absent", async () => {
    const visits = { "visits.csv": "id,parent\n1,2\n" };
    expect(outline(await judged(withManifest(visits), keys))).toEqual([
      "warning table-unmatched",
      "error rows-unchecked",
    ]);
    const { "people2.jsonl": _, ...some } = withManifest({ ...visits, ...people });
    expect(outline(await judged(some, keys))).toEqual(["error file-missing", "error rows-unchecked"]);
  });

  it.each([
    ["only some keys were kept", { values: ["1"], incomplete: true }, "could not all be read"],
    ["few keys take too much memory", { values: Array(128).fill("k".repeat(2 ** 20)) }, "more than 256 MiB"],
  ])("is unchecked, and blames no row, where %s", async (_, parents, cause) => {
    const file = (path, kept) => ({ claim: { path, digests: {} }, table: async () => ({ keptKeys: [kept] }) });
    async function* files() {
      yield file("people.csv", parents);
      yield file("visits.csv", { values: ["9"], lines: [2], counts: [1] });
    }
    const findings = [];
    for await (const each of judgeForeignKeys({ files, contract: contractOf(keys), isPart: false }))
      findings.push(each);
    expect(findings).toMatchObject([{ code: "rows-unchecked", message: expect.stringContaining(cause) }]);
  });

  it("is said to be left out when one file is verified alone", async () => {
    const tree = treeOf(withManifest({ "visits.csv": "id,parent\n1,2\n", ...people }));
    const { deliveries } = await verifyFile([{ tree, path: "visits.csv" }], { contract: contractOf(keys), now: NOW });
    expect(outline(deliveries[0])).toEqual(["info rule-not-run"]);
  });
});

describe("a data package", () => {
  const rules = [{ name: "no-digests", check: "digest-unclaimed", severity: "info" }];
  async function packaged(resources, files, keys = {}) {
    const { findings } = await judged(
      { ...files, "datapackage.json": JSON.stringify({ resources }, null, 1) },
      { rules, ...keys },
    );
    return { findings: findings.filter(({ code }) => code !== "digest-unclaimed") };
  }
  const a = (schema, more = {}) => ({ name: "a", path: "a.csv", schema, ...more });

  it("is held to its own schema and dialect, unless the contract has a schema", async () => {
    const given = [[a({ fields: [ID, NAME] }, { dialect: { delimiter: ":", header: false } })], { "a.csv": "0:x\n" }];
    expect(outline(await packaged(...given))).toEqual(["error row-invalid id"]);
    const tables = [{ files: "a.csv", schema: { fields: [{ name: "id", type: "integer" }, NAME] } }];
    expect(outline(await packaged(...given, { tables }))).toEqual([]);
  });

  it("has its foreign keys checked", async () => {
    const schema = { fields: [ID], foreignKeys: [{ fields: "id", reference: { resource: "b", fields: "id" } }] };
    const resources = [a(schema), { name: "b", path: "b.csv", schema: { fields: [ID] } }];
    expect(outline(await packaged(resources, { "a.csv": "id\n1\n", "b.csv": "id\n1\n" }))).toEqual([]);
    expect(outline(await packaged(resources, { "a.csv": "id\n2\n", "b.csv": "id\n1\n" }))).toEqual([
      "error row-invalid id",
    ]);
  });

  it.each([
    [{ fields: [ID], primaryKey: "other" }, 'names "other"'],
    [{ fields: [{ name: "id", type: "int" }] }, "fields.type must be one of"],
    [{ fields: [{ name: "id", constraints: { pattern: "(" } }] }, "pattern"],
    [{ fields: [ID], foreignKeys: [{ fields: "id", reference: { resource: "a", fields: "no" } }] }, 'no field "no"'],
  ])("is invalid with the schema %j", async (schema, cause) => {
    const { findings } = await packaged([a(schema)], { "a.csv": "id\n1\n" });
    expect(findings).toMatchObject([{ code: "manifest-invalid", message: expect.stringContaining(cause) }]);
  });

  it.each([
    [a("schema.json"), "another file"],
    [a({ fields: [ID] }, { path: "a.xlsx" }), "not delimited text"],
    [a({ fields: [ID], foreignKeys: [{ fields: "id", reference: { resource: "far", fields: "id" } }] }), '"far"'],
  ])("warns of what it cannot check in %j", async (resource, cause) => {
    const report = await packaged([resource], { [resource.path]: "id\n1\n" });
    expect([outline(report), messages(report)]).toEqual([["warning manifest-note"], [expect.stringContaining(cause)]]);
  });
});
