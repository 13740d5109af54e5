import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { checked, faultsOf } from "../rows/readers/reading.ts";

const corpus = process.env.SMARTRUN_CORPUS;
if (!corpus) throw new Error("Set SMARTRUN_CORPUS to the corpus's folder.");

const parquet = (name, fields = []) =>
  checked(readFileSync(path.join(corpus, "parquet", `${name}.parquet`)), { format: "parquet", fields });

describe("the Parquet project's test files", () => {
  it.each([
    ["alltypes_plain", 8, 11],
    ["alltypes_dictionary", 2, 11],
    ["int64_decimal", 24, 1],
    ["alltypes_plain.snappy", 2, 11],
    ["datapage_v2.snappy", 5, 5],
    ["datapage_v1-snappy-compressed-checksum", 5120, 2],
    ["nested_lists.snappy", 3, 2],
    ["nulls.snappy", 8, 1],
    ["byte_stream_split_extended.gzip", 200, 14],
    ["byte_stream_split.zstd", 300, 2],
    ["lz4_raw_compressed", 4, 3],
  ])("%s has %d sound rows of %d columns", async (name, rows, columns) => {
    const result = await parquet(name);
    expect([faultsOf(result), result.records, result.columns.length]).toEqual([[], rows, columns]);
  });

  it("are unchecked where a page does not match its own checksum", async () => {
    const bytes = readFileSync(path.join(corpus, "parquet", "datapage_v1-snappy-compressed-checksum.parquet"));
    bytes[100] ^= 1;
    const { unchecked } = await checked(bytes, { format: "parquet" });
    expect(unchecked).toEqual([expect.stringContaining("column 1 of row group 1 is damaged")]);
  });

  it("are held to declared types and bounds", async () => {
    const types = await parquet("alltypes_plain", [
      { name: "bool_col", type: "boolean" },
      { name: "float_col", type: "number", constraints: { enum: [0, 1.1] } },
      { name: "date_string_col", type: "date", format: "%m/%d/%y" },
      { name: "timestamp_col", type: "datetime" },
      { name: "id", type: "integer", constraints: { maximum: 6 } },
    ]);
    expect(faultsOf(types)).toMatchObject([{ column: "id", samples: [{ line: 4, value: "7" }] }]);
    const decimals = await parquet("int64_decimal", [{ name: "value", type: "number", constraints: { maximum: 23 } }]);
    expect(faultsOf(decimals)).toMatchObject([{ samples: [{ line: 24, value: "24.00" }] }]);
  });
});
