import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { checked, linesOf, readTable } from "../rows/checked.ts";

const corpus = process.env.SMARTRUN_CORPUS;
if (!corpus) throw new Error("Set SMARTRUN_CORPUS to the corpus's folder.");

const contentOf = (...parts) => readFileSync(path.join(corpus, ...parts));

describe("csv-spectrum", () => {
  it.each(readdirSync(path.join(corpus, "csv-spectrum/csvs")))("%s is read as its JSON says", (name) => {
    const { columns, rows } = readTable(contentOf("csv-spectrum/csvs", name));
    const records = rows.map((cells) => Object.fromEntries(cells.map((cell, index) => [columns[index], cell])));
    expect(records).toEqual(JSON.parse(contentOf("csv-spectrum/json", name.replace(/csv$/, "json"))));
  });
});

describe("the Frictionless tables", () => {
  it.each([
    ["capital-valid.csv", 5, []],
    ["doublequote.csv", 5, []],
    ["blank-rows.csv", 2, []],
    ["blank-headers.csv", 2, [1]],
    ["duplicate-headers.csv", 2, [1, 1]],
    ["defective-rows.csv", 2, [2, 3]],
    ["invalid.csv", 3, [1, 1, 2, 3, 5]],
    ["capital-invalid.csv", 10, [1, 10, 12]],
  ])("%s has %i records, and a bad shape on lines %j", (name, records, lines) => {
    const result = checked(contentOf("frictionless", name));
    const found = linesOf(result).flatMap(([, , lines]) => lines);
    expect([result.records, found.sort((a, b) => a - b)]).toEqual([records, lines]);
  });
});
