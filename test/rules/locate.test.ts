import { describe, expect, it } from "vitest";
import { judgeFile } from "../../shared/rules/judge-file.ts";
import { locate, nearMisses } from "../../shared/rules/locate.ts";

const [NFC, NFD] = ["caf\u00e9", "cafe\u0301"];

describe("locating a claim's file", () => {
  it.each([
    [["a", "out/a"], [], "a", []],
    [["a", "out/a"], ["out/a"], "out/a", []],
    [["a", "out/a"], ["a", "out/a"], "a", ["error"]],
    [["sub/a", "sub\\a"], ["sub/a", "sub\\a"], "sub/a", ["error"]],
    [["a", "a.csv", "a.zip"], ["a.csv", "a.zip"], "a.csv", ["error"]],
    [["tmp1", "a.csv"], ["a.csv"], "a.csv", ["info"]],
    [["tmp1", "a.csv"], ["tmp1", "a.csv"], "tmp1", []],
    [[NFC, NFD], [NFD], NFD, ["info"]],
    [[NFC, NFD], [NFC, NFD], NFC, []],
  ])("among %j, with %j there, takes %j", ([path, ...otherPaths], there: string[], taken, severities) => {
    const { claim, findings } = locate({ path, otherPaths, digests: {} }, (each) => there.includes(each));
    expect([claim.path, findings.map(({ severity }) => severity)]).toEqual([taken, severities]);
  });
});

describe("a missing file", () => {
  const missing = (path) => judgeFile({ path, digests: {} }, { kind: "absent" })[0];

  it.each([
    ["a.csv", "A.CSV", "letter case"],
    ["a b.csv", "a_b.csv", "spaces or underscores"],
    ["caf?.csv", "café.csv", "outside ASCII"],
    ["out/a.csv", "a.csv", "its folder"],
  ])("%s names %s, and still fails", (listed, there, difference) => {
    const { severity, message } = nearMisses(["b.csv", there])(missing(listed));
    expect(severity).toBe("error");
    expect(message).toContain(`"${there}" is there`);
    expect(message).toContain(difference);
  });

  it("gets no made-up likeness", () => expect(nearMisses(["b.csv"])(missing("a.csv"))).toEqual(missing("a.csv")));
});
