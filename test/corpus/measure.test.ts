import { createReadStream, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { readDigest } from "../../shared/digest/spelling.ts";
import { measure } from "../../shared/measure/measure.ts";
import { planFor } from "../../shared/measure/measurement.ts";

const corpus = process.env.SMARTRUN_CORPUS;
if (!corpus) throw new Error("Set SMARTRUN_CORPUS to the corpus's folder.");

function measured(name, algorithms = []) {
  const file = path.join(corpus, name);
  return measure(createReadStream(file), planFor(name, algorithms), statSync(file).size);
}

const PARQUET_ROWS = {
  alltypes_plain: 8,
  alltypes_dictionary: 2,
  int64_decimal: 24,
  "alltypes_plain.snappy": 2,
  "datapage_v2.snappy": 5,
  "datapage_v1-snappy-compressed-checksum": 5120,
  "nested_lists.snappy": 3,
  "nulls.snappy": 8,
  "byte_stream_split_extended.gzip": 200,
  "byte_stream_split.zstd": 300,
  lz4_raw_compressed: 4,
};

const SPECTRUM = [
  ...["comma_in_quotes", "json", "simple", "simple_crlf", "empty", "empty_crlf", "escaped_quotes"],
  ...["quotes_and_newlines", "utf8", "newlines", "newlines_crlf"],
];

/** Empty rows are not records. */
const FRICTIONLESS_ROWS = {
  "table.csv": 2,
  "table.csv.gz": 2,
  "table.jsonl": 2,
  "bom.csv": 2,
  "delimiter.csv": 2,
  "table-utf16le.csv": 2,
  "table-utf16be.csv": 2,
  "table.tsv": 3,
  "latin1.csv": 2,
  "table-infer-iso-8859-7.csv": 4,
  "doublequote.csv": 5,
  "capital-valid.csv": 5,
  "empty.csv": 0,
  "without-rows.csv": 0,
  "blank-headers.csv": 2,
  "duplicate-headers.csv": 2,
  "blank-rows.csv": 2,
  "defective-rows.csv": 2,
  "invalid.csv": 3,
  "unique-field.csv": 9,
};

describe("records", () => {
  it.each(Object.entries(PARQUET_ROWS))("in parquet/%s are %i", async (name, records) => {
    expect(await measured(`parquet/${name}.parquet`)).toMatchObject({ records });
  });

  it.each(SPECTRUM)("in csv-spectrum/%s are as many as in its JSON", async (name) => {
    const rows = JSON.parse(readFileSync(path.join(corpus, `csv-spectrum/json/${name}.json`), "utf8"));
    expect(await measured(`csv-spectrum/csvs/${name}.csv`)).toMatchObject({ records: rows.length });
  });

  it.each(Object.entries(FRICTIONLESS_ROWS))("in frictionless/%s are %i", async (name, records) => {
    expect(await measured(`frictionless/${name}`)).toMatchObject({ records });
  });
});

describe("digests", () => {
  const DIGEST_FIRST = /^(?<text>\w+) .*orders\.csv$/m;
  const NAME_FIRST = /orders\.csv\)? =? ?(?<text>\w+)\r?$/m;

  it.each([
    ["B2SUMS", "blake2b", DIGEST_FIRST],
    ["posix-crc.cksum", "cksum", DIGEST_FIRST],
    ["xxh64.txt", "xxh64", DIGEST_FIRST],
    ["xxh128.txt", "xxh128", DIGEST_FIRST],
    ["rhash.sfv", "crc32", NAME_FIRST],
    ["rhash-crc32c.txt", "crc32c", NAME_FIRST],
  ])("are those in producers/%s", async (manifest, algorithm, line) => {
    const { text } = line.exec(readFileSync(path.join(corpus, "producers", manifest), "utf8")).groups;
    const { digests } = await measured("producers/orders.csv", [algorithm]);
    expect(readDigest(text, algorithm)).toEqual({ algorithm, hex: digests[algorithm] });
  });
});
