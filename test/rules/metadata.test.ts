import { describe, expect, it } from "vitest";
import { readMoment, spanOf } from "../../shared/rules/moment.ts";
import { judged, messages, outline, withManifest } from "./judged.ts";

const FILES = { "a.csv": "id\n1\n", "b.csv": "id\n2\n" };
const said = (all, keys = undefined, each = {}) => judged(withManifest(FILES, all, each), keys);

describe("a date in metadata", () => {
  it.each([
    "2026-03-01T17:00:00Z",
    "2026-03-01 18:00+01:00",
    "2026-03-01t12:00:00.000-0500",
    "2026-03-01 17:00:00 +0000 UTC",
    "20260301T170000Z",
    "20260301170000Z",
    "Sun, 01 Mar 2026 17:00:00 GMT",
    "March 1, 2026 5:00 PM UTC",
    "01/03/2026 17:00Z",
    "1772384400",
    "1772384400000",
  ])("is read from %s", (text) => {
    const instant = Date.parse("2026-03-01T17:00:00Z");
    expect(spanOf(readMoment(text, "dmy"))).toEqual({ earliest: instant, latest: instant });
  });

  it.each(["2026-02-29", "2026-13-01", "2026-03-00", "2026-03-01T25:00", "1 Mab 2026", "3/4/26", "7", "25/03/2026"])(
    "is not read from %s, with the month first",
    (text) => expect(readMoment(text, "mdy")).toHaveProperty("problem"),
  );

  it("needs a stated order only where it is ambiguous", async () => {
    expect(messages(await said({ created_at: "03/04/2026" }))).toEqual([expect.stringContaining("dates.order")]);
    expect(outline(await said({ created_at: "25/02/2026" }))).toEqual([]);
    expect(outline(await said({ created_at: "03/04/2026" }, { dates: { order: "mdy" } }))).toEqual([]);
    expect(messages(await said({ created_at: "03/04/2026" }, { dates: { order: "dmy" } }))[0]).toContain("future");
  });
});

describe("with no contract", () => {
  it.each([
    [{ created_at: "2026-03-04T12:05:00Z" }, "pass"],
    [{ created_at: "2026-03-04T12:05:01Z" }, "fail"],
    [{ modifiedAt: "2026-03-05 01:00" }, "pass"],
    [{ modifiedAt: "2026-03-05 03:00" }, "fail"],
    [{ created_at: "yesterday" }, "fail"],
    [{ created_at: "2026-03-01T05:00+01:00", modified_at: "2026-03-01T04:30Z" }, "pass"],
    [{ created_at: "2026-03-01T05:00Z", modified_at: "2026-03-01T04:30Z" }, "fail"],
    [{ created_at: "2026-03-01T05:00Z", modified_at: "2026-03-01" }, "pass"],
    [{ anything: "else", created_at: null }, "pass"],
  ])("%j is a %s", async (all, verdict) => expect((await said(all)).verdict).toBe(verdict));

  it("refuses a size above 10^12", async () => {
    expect(outline(await said({}, undefined, { "a.csv": { size: 10 ** 12 + 1 } }))).toContain("error metadata-invalid");
  });

  it("blames the manifest once for what it says of all files, and a file for its own", async () => {
    const report = await said({ created_at: "never" }, undefined, { "b.csv": { modified_at: "never" } });
    expect(report.findings.map(({ file }) => file)).toEqual(["manifest.json", "b.csv"]);
    expect(report.files.map(({ verdict }) => verdict)).toEqual(["pass", "fail"]);
  });
});

describe("a field's rule", () => {
  it.each([
    [{ type: "integer" }, "7", "7.5"],
    [{ type: "boolean" }, "TRUE", "yes"],
    [{ type: "datetime" }, "2026-03-01 05:00", "2026-03-01"],
    [{ type: "string" }, 7, ["a"]],
    [{ minimum: 2, maximum: 10 }, "10", 11],
    [{ minimum: "2026-01-01" }, "1 Jan 2026", "2025-12-31"],
    [{ enum: [1, "b"] }, "1", "B"],
    [{ enum: [2] }, "2.0", "2.1"],
    [{ enum: ["2.0"] }, "2.0", "2"],
    [{ type: "number", enum: [2] }, "2.0", 3],
    [{ pattern: "(a+)+b" }, "aab", "a".repeat(5000)],
    [{ type: "date", future: true, maximum: "2030-01-01" }, "2029-01-01", "2031-01-01"],
    [{ required: true }, false, ""],
  ])("%j takes %j and no other", async (rule, good, bad) => {
    expect(outline(await said({ Batch_No: good }, { metadata: { batchNo: rule } }))).toEqual([]);
    expect(outline(await said({ Batch_No: bad }, { metadata: { batchNo: rule } }))).toEqual(["error metadata-invalid"]);
  });

  it("names a file that lacks what others have", async () => {
    const report = await said({}, { metadata: { site: { required: true } } }, { "a.csv": { site: "x" } });
    expect(messages(report)).toEqual([
      'manifest.json does not give the required field "site" for 1 file, such as b.csv.',
    ]);
  });

  it("warns once of an unknown field, and has a severity of its own", async () => {
    const keys = { metadata: { site: { enum: ["x"], severity: "info" } } };
    const report = await said({ site: "y", created_at: "2026-03-01" }, keys, {
      "a.csv": { sit: 1 },
      "b.csv": { sit: 2 },
    });
    expect(outline(report)).toEqual(["info metadata-invalid", "warning metadata-unknown"]);
  });

  it("compares two fields as numbers or dates, and says when it cannot", async () => {
    const keys = { rules: [{ name: "order", check: "metadata-comparison", left: "from", operator: "<", right: "to" }] };
    expect(outline(await said({ from: "9", to: "10" }, keys))).toEqual([]);
    expect(outline(await said({ from: "2 Feb 2026", to: "2026-01-03" }, keys))).toEqual(["error metadata-invalid"]);
    expect(messages(await said({ from: "a", to: 1 }, keys))[0]).toContain("cannot be compared");
    expect(outline(await said({ from: 1 }, keys))).toEqual(["warning rule-not-run"]);
  });
});

describe("rules on paths", () => {
  it("check names, partition values and required files", async () => {
    const rules = [
      { name: "names", check: "file-name", files: "*.csv", pattern: "[a-z]\\.csv" },
      { name: "day", check: "partition", key: "at", type: "datetime" },
      { name: "both", check: "required-files", files: ["a.*", "z.*"] },
    ];
    const paths = ["at=2026-03-01 05%3A00/a.csv", "at=2026-03-01 05%3A00/a1.csv", "at=soon/b.txt", "c.csv"];
    const { findings } = await judged(withManifest(Object.fromEntries(paths.map((path) => [path, ""]))), { rules });
    expect(findings.map(({ rule, file, expected }) => [rule, expected ?? file])).toEqual([
      ["names", paths[1]],
      ["day", paths[2]],
      ["day", paths[3]],
      ["both", "z.*"],
    ]);
  });

  it("list 20 findings of a kind, and never hide a graver one behind them", async () => {
    const paths = [...Array.from({ length: 30 }, (_, index) => `${index}.log`), "z.csv"];
    const each = Object.fromEntries(paths.map((path) => [path, { created_at: "never" }]));
    const rules = [{ name: "logs", check: "metadata-invalid", files: "*.log", severity: "warning" }];
    const report = await judged(withManifest(Object.fromEntries(paths.map((path) => [path, ""])), {}, each), { rules });
    expect(outline(report)).toEqual([...Array(20).fill("warning metadata-invalid"), "error metadata-invalid"]);
    expect(messages(report)[19]).toContain("10 more findings");
    expect(report.files.map(({ verdict }) => verdict)).not.toContain("pass");
  });
});

describe("corrections", () => {
  const keys = {
    metadata: { source_system: { required: true, enum: ["LIS"] } },
    corrections: [
      { name: "renamed", field: "system", rename: "source_system" },
      { name: "mapped", field: "source_system", map: { LIMS: "LIS" } },
      { name: "clamped", field: "modified_at", clamp: "arrival" },
    ],
  };

  it("run in order before the rules, and are recorded with before and after", async () => {
    const each = { "a.csv": { modified_at: "2027-01-01" }, "b.csv": { modified_at: "2026-01-01" } };
    expect(await said({ system: "LIMS" }, keys, each)).toMatchObject({
      verdict: "pass",
      corrections: [
        { rule: "renamed", field: "system", before: "system", after: "source_system" },
        { rule: "mapped", field: "source_system", before: "LIMS", after: "LIS" },
        {
          rule: "clamped",
          file: "a.csv",
          field: "modified_at",
          before: "2027-01-01",
          after: "2026-03-04T12:00:00.000Z",
        },
      ],
    });
  });

  it("do not overwrite a field, or map what is not listed", async () => {
    const report = await said({ system: "LIS", source_system: "constructor" }, keys);
    expect([report.verdict, report.corrections]).toEqual(["fail", undefined]);
  });
});
