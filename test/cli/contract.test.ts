import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { contractCommand } from "../../cli/commands/contract.ts";
import { manifestCommand } from "../../cli/commands/manifest.ts";
import { verifyCommand } from "../../cli/commands/verify.ts";
import { matchesAny } from "../../shared/contract/globs.ts";
import { contractOf } from "../authoring/contracts.ts";
import { capturedRun } from "./captured-run.ts";
import { folderOf } from "./folder-of.ts";

const smartrun = (...words) => capturedRun([contractCommand, manifestCommand, verifyCommand], words);
const fileOf = (text) => join(folderOf({ "lab.yaml": text }), "lab.yaml");
const csv = (header, rowAt, count = 30) =>
  [header, ...Array.from({ length: count }, (_, index) => rowAt(index + 1)), ""].join("\n");

describe("contract check", () => {
  it("places every problem", async () => {
    const file = fileOf("source: lab\nclasification: public\ndelivery:\n  wait: 5\n");
    const { status, stdout } = await smartrun("contract", "check", file, "--json");
    expect(status).toBe(2);
    expect(JSON.parse(stdout).problems).toMatchObject([
      { file, line: 2, column: 1 },
      { file, line: 4, column: 3 },
    ]);
  });

  it("checks contracts against each other, and not against themselves", async () => {
    const folder = folderOf({ "a.yaml": "source: a", "b.yaml": "source: b\nprefix: a/b" });
    const one = join(folder, "a.yaml");
    expect(await smartrun("contract", "check", one, one)).toMatchObject({ status: 0 });
    expect(await smartrun("contract", "check", folder)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("overlaps"),
    });
  });

  it("does not pass a folder with no contract", async () => {
    expect(await smartrun("contract", "check", folderOf({}))).toMatchObject({ status: 2 });
  });
});

describe("contract diff", () => {
  it.each([
    ["source: lab\ndomain: clinical", 0, "1 change, none breaking."],
    ["source: lab\nmetadata: { site: { required: true } }", 1, 'metadata "site": required is now true'],
    ["sorce: lab", 2, ""],
  ])("of %j exits with %i", async (text, status, words) => {
    expect(await smartrun("contract", "diff", fileOf("source: lab"), fileOf(text))).toMatchObject({
      status,
      stdout: expect.stringContaining(words),
    });
  });
});

describe("contract import and export", () => {
  it("list losses on stderr, and keep invisible characters as escapes", async () => {
    const name = "a\u202e\u001b[2J";
    const imported = await smartrun("contract", "import", fileOf(JSON.stringify({ fields: [{ name, rdfType: "x" }] })));
    expect(imported.stderr).toContain("fields[0].rdfType");
    expect(imported.stdout).toMatch(/^[ -~\n]+$/);
    const exported = await smartrun("contract", "export", fileOf(imported.stdout), "--format", "table-schema");
    expect(JSON.parse(exported.stdout).fields).toEqual([{ name, type: "any" }]);
  });
});

describe("contract suggest", () => {
  /** Also shows that `verify` passes the files under the contract. */
  async function suggested(files, ...flags) {
    const folder = folderOf(files);
    const { status, stdout: text, stderr } = await smartrun("contract", "suggest", folder, ...flags);
    expect(status, stderr).toBe(0);
    await smartrun("manifest", folder, "--format", "sha256sum");
    const verified = await smartrun("verify", folder, "--contract", fileOf(text));
    expect(verified.status, verified.stdout + text).toBe(0);
    const { tables } = contractOf(text);
    return { text, stderr, tables, schema: tables[0].schema };
  }

  it("finds types, formats, required columns and a key", async () => {
    const row = (n) => `${n};${n}/03/2026;${n},5;0${n};${n % 2 ? "NA" : n};${n % 2 ? "NA" : "DE"};${n}`;
    const { schema, text } = await suggested({ "a.csv": csv("id;day;level;bin;count;country;price", row) });
    const constraints = { required: true };
    expect(schema.primaryKey).toEqual(["id"]);
    expect(schema.fields).toEqual([
      { name: "id", type: "integer", constraints },
      { name: "day", type: "date", format: "%d/%m/%Y", constraints },
      { name: "level", type: "number", decimalChar: ",", constraints },
      { name: "bin", type: "string", constraints },
      { name: "count", type: "integer", missingValues: ["", "NA"] },
      { name: "country", type: "string" },
      { name: "price", type: "number", constraints },
    ]);
    expect(text).toContain("# seen: minimum: 1, maximum: 30");
    expect(text).toContain("# seen: enum: [ DE, NA ]");
  });

  it("gives up a key that a late row repeats", async () => {
    const { schema } = await suggested({ "a.csv": csv("id,n", (n) => `${n % 999},1`, 1000) });
    expect(schema.primaryKey).toBeUndefined();
  });

  it("says when a date could be read in two ways", async () => {
    expect((await suggested({ "a.csv": "day,n\n03/04/2026,1\n" })).text).toMatch(/also fit.*%m\/%d\/%Y/);
  });

  it.each([
    ["results_2026-03-01.csv", "results_2026-04-02.csv"],
    ["2026-03-01/results.csv", "2026-03-02/results.csv"],
    ["20260301T0600Z_results.csv", "20260302T0600Z_results.csv"],
    ["sales (1) march.csv", "sales (2) april.csv"],
    ["orders/dt=2026-03-01/part-0000-1f3a9c2e.csv", "orders/dt=2026-03-02/part-0001-b7d41e0a.csv"],
  ])("gives %s a glob that takes in %s", async (today, tomorrow) => {
    const { tables } = await suggested({
      [today]: "a,b\n1,2\n",
      "stock/dt=2026-03-01/part-0000-1f3a9c2e.csv": "c,d\n1,2\n",
    });
    const taking = tables.filter(({ files }) => matchesAny(files, tomorrow));
    expect(taking.map(({ schema }) => schema.fields[0].name)).toEqual(["a"]);
  });

  it("puts files with the same columns in one table, whatever their format", async () => {
    const { tables, schema } = await suggested({
      "a.csv.gz": gzipSync("n,t\n1,x\n"),
      "b.jsonl": '{"T":"y","N":1.5}\n',
      "README.txt": "Words.\n",
    });
    expect(tables).toHaveLength(1);
    expect(schema.fields.map(({ type }) => type)).toEqual(["number", "string"]);
  });

  it("keeps a series together when it gains a column, and tells apart files of one name", async () => {
    const { tables } = await suggested({
      "e1.csv": "a,b\n1,2\n",
      "e2.csv": "a,b,c\n1,2,3\n",
      "x.csv": "p,q\n1,2\n",
      "old/x.csv": "r,s\n1,2\n",
    });
    expect(tables.map(({ files }) => files)).toEqual([["e*.csv"], ["**/old/x.csv"], ["./x.csv"]]);
  });

  it("excuses malformed rows in the open, and leaves out what it cannot read", async () => {
    const { text, stderr } = await suggested({
      "a.csv": `${csv("a,b", (n) => `${n},1`)}1,2,3\n`,
      "b.csv.gz": gzipSync(csv("c,d", (n) => `${n},1`)).subarray(0, 40),
    });
    expect(text).toContain("malformed-rows-1");
    expect(stderr).toContain("Left out b.csv.gz");
  });

  it.each([
    "HDR,20260105\nid,iban,amount\n1,DE1234,10.25\n2,DE1235,5.25\nTRL,2,1550\n",
    "01,BANK\nid,iban,amount\n1,DE1234,10.25\n2,DE1235,5.25\n99,2,1550\n",
    "id,iban,amount\n1,DE1234,10.25\n2,DE1235,5.25\nTRL,2,1550\n",
    "H,20260105\nid,iban,amount,day\n1,DE1234,10.25,1\n2,DE1235,5.25,2\nT,2\n",
  ])("leaves out %j, and points to header and trailer", async (payments) => {
    const { text, stderr, tables } = await suggested({ "a.csv": "a,b\n1,2\n", "pay.csv": payments });
    expect(tables).toHaveLength(1);
    expect(text).not.toContain("malformed-rows");
    for (const said of [text, stderr]) expect(said).toMatch(/Left out "?pay\.csv.*header and trailer/);
  });

  it("prints no value that looks personal, even where it stands in place of a header", async () => {
    const row = (n) => `Okafor,1961-07-0${(n % 2) + 1},ada@example.org,078-05-1120,open`;
    const files = { "a.csv": csv("lastName,DOB,x,y,status", row), "b.csv": csv(row(0), row) };
    const { text, stderr, schema } = await suggested(files);
    expect(text + stderr).not.toMatch(/Okafor|1961|ada@|078-05/);
    expect(schema.fields.map(({ personal }) => personal)).toEqual([true, true, true, true, undefined]);
    expect(text).toContain("[ open ]");
    expect((await suggested(files, "--no-values")).text).not.toContain("open");
  });

  it("refuses a folder with no table", async () => {
    expect(await smartrun("contract", "suggest", folderOf({ "a.png": "x" }))).toMatchObject({ status: 2, stdout: "" });
  });
});
