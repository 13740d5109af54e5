import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { contractCommand } from "../../cli/commands/contract.ts";
import { importContract } from "../../shared/authoring/convert/import.ts";
import { exportOdcs } from "../../shared/authoring/convert/odcs-export.ts";
import { exportTableSchema } from "../../shared/authoring/convert/table-schema.ts";
import { contractOf, portableContracts } from "../authoring/contracts.ts";
import { capturedRun } from "../cli/captured-run.ts";

const corpus = process.env.SMARTRUN_CORPUS;
if (!corpus) throw new Error("Set SMARTRUN_CORPUS to the corpus's folder.");

const read = (path) => readFileSync(join(corpus, path), "utf8");
const lenient = { strict: false, validateFormats: false };
const isOdcs = new Ajv2019(lenient).compile(JSON.parse(read("specs/odcs/odcs-json-schema-v3.1.0.json")));
const isTableSchema = new Ajv(lenient).compile(JSON.parse(read("specs/datapackage-2.0/tableschema.json")));
const imported = (path) => importContract(read(path), { stem: "example" });

function expectValidExports(contract) {
  expect(isOdcs(parse(exportOdcs(contract, "1").text)) || isOdcs.errors).toBe(true);
  for (const { name } of contract.tables) {
    const { text } = exportTableSchema(contract, name);
    expect(isTableSchema(JSON.parse(text)), text).toBe(true);
  }
}

describe("the standards' own files", () => {
  it.each([
    ...readdirSync(join(corpus, "specs/odcs/examples")).map((name) => `specs/odcs/examples/${name}`),
    "frictionless/schema-valid-full.json",
  ])("%s imports, and exports again", (path) => expectValidExports(contractOf(imported(path).text)));

  it("the full ODCS example keeps its keys, and names what it loses", () => {
    const { text, lost } = imported("specs/odcs/examples/full-example.odcs.yaml");
    const [payments, receivers] = contractOf(text).tables.map(({ schema }) => schema);
    expect(receivers.primaryKey).toEqual(["id", "country_code"]);
    expect(payments.foreignKeys[0]).toEqual({
      fields: ["rcvr_id", "rcvr_cntry_code"],
      reference: { resource: "receivers", fields: ["id", "country_code"] },
    });
    expect(lost.map(({ path }) => path)).toEqual(
      expect.arrayContaining(["servers", "slaProperties", "schema[0].quality[0]"]),
    );
  });
});

describe("exports meet the standards' JSON Schemas", () => {
  it("for what both standards can say", () => {
    fc.assert(fc.property(portableContracts, expectValidExports), { seed: 5, numRuns: 100 });
  });

  it.each([
    { fields: [{ name: "a", type: "boolean", constraints: { unique: true } }] },
    { fields: [{ name: "a", type: "integer", constraints: { enum: [1, "2", 1] } }] },
    {
      fields: [
        { name: "a", type: "year", constraints: { minimum: 2000 } },
        { name: "b", type: "geopoint" },
      ],
    },
    { fields: [{ name: "a", type: "list" }] },
    { fields: [{ name: "a" }], fieldsMatch: "superset", missingValues: [] },
  ])("for %j", (schema) => expectValidExports(contractOf({ tables: [{ files: "*.csv", schema }] })));
});

describe("contract suggest", () => {
  it.each(["parquet", "datasets/oil-prices", "datasets/country-codes"])("covers every table of %s", async (folder) => {
    const { stdout } = await capturedRun([contractCommand], ["contract", "suggest", join(corpus, folder), "--json"]);
    const { text, leftOut } = JSON.parse(stdout);
    expect(leftOut).toEqual([]);
    expectValidExports(contractOf(text));
  });
});
