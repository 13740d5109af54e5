import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { Contract } from "../../shared/contract/contract.ts";
import { sha256Hex } from "../../shared/digest/fingerprint.ts";
import { verifyTree } from "../../shared/verify/verify.ts";
import { streamOf } from "../rows/readers/reading.ts";

const corpus = process.env.SMARTRUN_CORPUS;
if (!corpus) throw new Error("Set SMARTRUN_CORPUS to the corpus's folder.");

const contentOf = (...names) => readFileSync(path.join(corpus, "frictionless", ...names));
const schemaIn = (name) => JSON.parse(contentOf(name).toString());
const contractOf = (table, ...more) =>
  Contract.parse({ source: "corpus", tables: [{ files: "*", ...table }, ...more] });

async function verify(files, contract?) {
  const tree = {
    async *list() {
      yield* Object.keys(files).map((name) => ({ path: name }));
    },
    file: async (name) => ({
      size: files[name].length,
      read: (range) => streamOf(files[name].subarray(range?.start, range?.end)),
    }),
  };
  const [{ findings, files: listed }] = (await verifyTree(tree, { contract, now: Date.now() })).deliveries;
  const errors = findings.filter(({ severity }) => severity === "error");
  return {
    records: listed.map(({ records }) => records),
    errors,
    /** The failing lines of each column; those of whole rows are under `row`. */
    lines: Object.fromEntries(
      errors.flatMap(({ column, samples }) => (samples ? [[column ?? "row", samples.map(({ line }) => line)]] : [])),
    ),
  };
}

function verifyTable(name, table = {}) {
  const content = contentOf(name);
  return verify({ [name]: content, SHA256SUMS: Buffer.from(`${sha256Hex(content)}  ${name}\n`) }, contractOf(table));
}

function verifyPackage(folder) {
  const names = readdirSync(path.join(corpus, "frictionless", folder));
  return verify(Object.fromEntries(names.map((name) => [name, contentOf(folder, name)])));
}

const withNames = (...names) => ({
  fields: [
    { name: "id", type: "integer" },
    { name: "name", type: "string", constraints: { enum: names } },
  ],
});

describe("the Frictionless project's test files", () => {
  it.each([
    ...["table.csv", "table.csv.gz", "table.jsonl", "bom.csv", "delimiter.csv"],
    ...["table-utf16le.csv", "table-utf16be.csv"],
  ])("%s has the same two rows", async (name) => {
    expect(await verifyTable(name, { schema: schemaIn("schema.json") })).toMatchObject({ records: [2], errors: [] });
    const { errors } = await verifyTable(name, { schema: withNames("english") });
    expect(errors).toMatchObject([{ column: "name", samples: [{ value: "中国人" }] }]);
  });

  it.each([
    ["table.tsv", 3, { schema: withNames("english", "中国人", "\\N") }],
    ["latin1.csv", 2, { schema: withNames("english", "©") }],
    ["table-infer-iso-8859-7.csv", 4, { encoding: "iso-8859-7" }],
    ["doublequote.csv", 5, {}],
    ["escaping.csv", 3, {}],
    ["capital-valid.csv", 5, {}],
    ["without-rows.csv", 0, { schema: schemaIn("schema.json") }],
    ["blank-rows.csv", 2, {}],
  ])("%s has %d sound rows", async (name, records, table) => {
    expect(await verifyTable(name, table)).toMatchObject({ records: [records], errors: [] });
  });

  it("empty.csv lacks its schema's columns", async () => {
    const { errors } = await verifyTable("empty.csv", { schema: schemaIn("schema.json") });
    expect(errors).toMatchObject([{ code: "schema-drift" }]);
  });

  it.each([
    ["blank-headers.csv", {}, { row: [1] }],
    ["duplicate-headers.csv", {}, { row: [1, 1] }],
    ["defective-rows.csv", {}, { row: [2, 3] }],
    ["invalid.csv", {}, { row: [1, 1, 2, 3, 5] }],
    [
      "capital-invalid.csv",
      { schema: { ...schemaIn("schema.json"), primaryKey: "id" } },
      { row: [1, 10, 12], id: [10, 12] },
    ],
    ["unique-field.csv", { schema: schemaIn("unique-field.json") }, { id: [10] }],
  ])("%s fails on the right lines", async (name, table, lines) => {
    expect((await verifyTable(name, table)).lines).toEqual(lines);
  });

  it.each(["blank-headers.csv", "duplicate-headers.csv"])("%s has a column that goes unchecked", async (name) => {
    expect((await verifyTable(name)).errors.map(({ code }) => code)).toEqual(["row-invalid", "rows-unchecked"]);
  });

  it.each(["package", "invalid"])("the package in %s/ holds, since an empty row is no record", async (folder) => {
    expect(await verifyPackage(folder)).toMatchObject({ records: [2, 3], errors: [] });
  });

  it("the package in number/ fails in every column", async () => {
    const { records, lines } = await verifyPackage("number");
    expect(records).toEqual([13]);
    expect(lines).toEqual({
      number: [10, 11],
      required: [6, 10, 11],
      unique: [7, 10, 11],
      minimum: [2, 4, 10, 11],
      maximum: [2, 3, 10, 11, 13, 14],
      enum: [2, 3, 4, 5, 8, 10, 11, 12, 13],
    });
  });

  it.each(["schema.json", "schema-valid-full.json"])("%s is a valid schema", (name) => {
    const referred = { files: "positions", schema: { fields: [{ name: "name", type: "string" }] } };
    const schema = schemaIn(name);
    expect(contractOf({ files: "people", schema }, referred).tables[0].schema.fields).toHaveLength(
      schema.fields.length,
    );
  });

  it.each([
    ["schema-invalid-pk-string.json", /primaryKey/],
    ["schema-invalid-fk-array-wrong-number.json", /foreignKeys/],
  ])("%s is refused", (name, place) => {
    expect(() => contractOf({ schema: schemaIn(name) })).toThrow(place);
  });
});
