import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { describe, expect, it } from "vitest";
import { measure, measureTables } from "../../shared/measure/measure.ts";
import { answers, countFor, mergePlans, planFor, withTable } from "../../shared/measure/measurement.ts";
import { specKey } from "../../shared/rows/table-spec.ts";
import { checked, faultsOf, specOf, streamOf } from "../rows/readers/reading.ts";

const fields = [{ name: "id", type: "integer" }];
const csv = Buffer.from("id,note\n1,a\nx,b\n");
const jsonl = Buffer.from('\n{"id":1}\n{"id":"x"}\n');
const spec = specOf({ fields });
const plan = withTable(planFor("a.csv", []), spec);

describe("a pass over a table", () => {
  it.each([
    ["CSV", csv],
    ["gzipped CSV", gzipSync(csv)],
    ["JSON Lines", jsonl],
    ["JSON Lines in UTF-16", Buffer.from(`\ufeff${jsonl}`, "utf16le")],
    ["zipped JSON Lines", zipSync({ "a.jsonl": jsonl })],
  ])("hashes the bytes and checks the rows of %s, known by its content", async (_, bytes) => {
    for (const chunkSize of [1, 7, 4096]) {
      const result = await checked(bytes, { format: "unnamed", fields }, chunkSize);
      expect(faultsOf(result)).toMatchObject([{ column: "id", samples: [{ line: 3, value: "x" }] }]);
      const sha256 = createHash("sha256").update(bytes).digest("hex");
      expect(result.measurement).toMatchObject({ size: bytes.length, records: 2, digests: { sha256 } });
    }
  });

  it.each([
    [gzipSync(csv).subarray(0, -4), "csv", "its gzip stream ends early"],
    [Buffer.from("%PDF-1.7"), "csv", "it is a PDF document, not a text table"],
    [csv, "parquet", "it is named or declared as Parquet, and is something else"],
  ])("leaves a file that it cannot read unchecked and uncounted (%#)", async (bytes, format, cause) => {
    const { unchecked, measurement } = await checked(bytes, { format, fields });
    expect(unchecked).toEqual([expect.stringContaining(cause)]);
    expect([measurement.records, measurement.uncountable]).toEqual([undefined, cause]);
  });

  it("lets the error of a stream or of a ranged read pass through", async () => {
    const error = new Error("connection reset");
    async function* broken(bytes) {
      yield bytes.subarray(0, 12);
      throw error;
    }
    const parquet = readFileSync(new URL("../rows/readers/fixtures/plain.parquet", import.meta.url));
    const readRange = (start, end) => (start === 4 ? broken : streamOf)(parquet.subarray(start, end));
    const file = { size: parquet.length, specs: [spec], readRange };
    for (const chunks of [broken(csv), broken(gzipSync(csv)), streamOf(parquet)]) {
      await expect(measureTables(chunks, plan, file)).rejects.toBe(error);
    }
  });

  it("counts the records once for each table, and no more", async () => {
    const headless = specOf({ fields, dialect: { headerRows: 0 } });
    const both = mergePlans(plan, withTable(planFor("a.csv", []), headless));
    const file = { size: csv.length, specs: [spec, headless], readRange: undefined };
    const { measurement } = await measureTables(streamOf(csv), both, file);
    const counts = [spec, headless].map((table) =>
      countFor({ path: "a.csv", digests: {} }, measurement, specKey(table)),
    );
    expect([counts, measurement.counts]).toEqual([[{ records: 2 }, { records: 3 }], undefined]);
    expect(answers(measurement, both)).toBe(true);
    expect(answers(await measure(streamOf(csv), planFor("a.csv", [])), plan)).toBe(false);
  });
});
