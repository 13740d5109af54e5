import { describe, expect, it } from "vitest";
import { verdictOf } from "../../shared/rules/finding.ts";
import { digestsMatch, judgeFile } from "../../shared/rules/judge-file.ts";

const measurement = { size: 1500, digests: { sha256: "aa", md5: "bb" }, records: 1187 };
const claim = { path: "orders.csv", digests: { sha256: "aa" }, size: 1500, records: 1187 };
const judged = (claimed, measured = {}) =>
  judgeFile({ ...claim, ...claimed }, { kind: "measured", measurement: { ...measurement, ...measured } });

describe("judging a file", () => {
  it("finds nothing when every claim holds", () => {
    expect(judged({})).toEqual([]);
    expect(digestsMatch(claim, measurement)).toBe(true);
  });

  it("reports each claim that does not hold, with both values", () => {
    expect(judged({ digests: { sha256: "cc" }, size: 0, records: 1200 })).toMatchObject([
      { code: "digest-mismatch", file: "orders.csv", expected: "cc", actual: "aa", action: "quarantine" },
      { code: "size-mismatch", expected: 0, actual: 1500 },
      { code: "record-count-mismatch", message: "orders.csv has 1,187 records, and the manifest lists 1,200." },
    ]);
  });

  it.each([
    [{ sha256: "aa", md5: "cc" }, "digest-mismatch", "fail"],
    [{ sha256: "aa", sha1: "cc" }, "digest-unmeasured", "fail"],
    [{}, "digest-unclaimed", "warn"],
  ])("takes the digests %j for no match", (digests, code, verdict) => {
    const findings = judged({ digests });
    expect([findings.map((finding) => finding.code), verdictOf(findings)]).toEqual([[code], verdict]);
    expect(digestsMatch({ ...claim, digests }, measurement)).toBe(false);
  });

  it.each([{ uncountable: "it is gzip data" }, {}])("fails a record count that was not checked: %j", (measured) => {
    const uncounted = { records: undefined, ...measured };
    expect(judged({}, uncounted)).toMatchObject([{ code: "records-uncountable", action: "quarantine" }]);
    expect(judged({ records: undefined }, uncounted)).toEqual([]);
  });

  it("points to the header when an intact file is one record short", () => {
    expect(judged({ records: 1188 })[0].nextStep).toContain("header");
  });

  it("tells a file that is absent from one that cannot be read", () => {
    expect(judgeFile(claim, { kind: "absent" })).toMatchObject([{ code: "file-missing", action: "quarantine" }]);
    expect(judgeFile(claim, { kind: "unreadable", cause: "it is archived" })).toMatchObject([
      { code: "file-unreadable", action: "quarantine", message: "orders.csv could not be read: it is archived." },
    ]);
  });

  it("shows the white space in a missing file's name", () => {
    expect(judgeFile({ ...claim, path: "a.csv " }, { kind: "absent" })[0].message).toContain('"a.csv "');
  });
});
