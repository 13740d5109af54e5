import { describe, expect, it } from "vitest";
import { Profile } from "../../shared/history/profile.ts";
import { measureTables } from "../../shared/measure/measure.ts";
import { planForClaim, withTable } from "../../shared/measure/measurement.ts";
import { specKey } from "../../shared/rows/table-spec.ts";
import { historyNeeded, judgeDelivery } from "../../shared/rules/judge-delivery.ts";
import { specFor } from "../../shared/rules/table-for.ts";
import { contractOf, judged, messages, NOW, outline, withManifest } from "../rules/judged.ts";

const DAY = 86_400_000;
const TABLES = [{ name: "sales", files: "*.csv" }];
const rows = (count, cell = "5") =>
  `id,amount\n${Array.from({ length: count }, (_, id) => `${id},${cell}\n`).join("")}`;

async function judge(contract, { body = rows(2), path = "a.csv", ...metadata }, arrivedAt, history) {
  const claim = { path, digests: {} };
  const spec = specFor(claim, contract);
  const plan = withTable(planForClaim(claim), spec);
  const { measurement, results } = await measureTables([Buffer.from(body)], plan, { size: body.length, specs: [spec] });
  async function* files() {
    yield { claim, measurement, table: async () => results[specKey(spec)] };
  }
  return judgeDelivery({ manifest: { path: "m", format: "native", metadata }, files, contract, arrivedAt, history });
}

/** Judges one delivery a day, up to today, and gives the last judgement. A text is a table. */
async function after(deliveries, rule = undefined, keys = {}) {
  const contract = contractOf({ tables: TABLES, rules: rule ? [{ name: "rule", ...rule }] : [], ...keys });
  const history = [];
  let judgement;
  for (const [index, delivery] of deliveries.entries()) {
    const at = NOW - (deliveries.length - 1 - index) * DAY;
    const given = typeof delivery === "string" ? { body: delivery } : delivery;
    judgement = await judge(contract, given, at, history.slice(0, historyNeeded(contract)));
    history.unshift({ id: `r${index}`, at, profile: Profile.parse(JSON.parse(JSON.stringify(judgement.profile))) });
  }
  return judgement;
}

const counts = (...each) => each.map((count) => rows(count));

describe("volume", () => {
  const rule = { check: "record-count-deviation" };

  it.each([
    [7, []],
    [13, []],
    [6, ["warning history-anomaly"]],
    [14, ["warning history-anomaly"]],
  ])("of %i records, where the median is 10, gives %j", async (count, expected) =>
    expect(outline(await after(counts(10, 500, 10, count), rule))).toEqual(expected),
  );

  it("alerts, with both figures, against the window alone", async () => {
    const { findings } = await after(counts(90, 90, 90, 10, 12, 90), { ...rule, window: 2 });
    expect(findings).toMatchObject([{ action: "alert", rule: "rule", expected: 11, actual: 90 }]);
  });

  it("says so while history is too short, and where there is none to be had", async () => {
    expect((await after(counts(10, 10, 99), rule)).findings).toMatchObject([
      { severity: "info", message: expect.stringContaining("2 of the 3") },
    ]);
    const verified = await judged(withManifest({ "a.csv": rows(1) }), { rules: [{ name: "rule", ...rule }] });
    expect([verified.verdict, outline(verified)]).toEqual(["pass", ["info rule-not-run"]]);
  });

  it("may be compared with the same day of the week", async () => {
    const weeks = counts(...Array.from({ length: 22 }, (_, day) => (day % 7 === 0 ? 2 : 10)));
    expect(outline(await after(weeks, rule))).toEqual(["warning history-anomaly"]);
    expect(outline(await after(weeks, { ...rule, sameWeekday: true }))).toEqual([]);
  });

  it("may be in bytes", async () => {
    const { findings } = await after([...counts(2, 2, 2), rows(2, "5".repeat(9))], {
      check: "size-deviation",
      table: "sales",
    });
    expect(findings).toMatchObject([{ expected: 18, actual: 34 }]);
  });
});

describe("a column", () => {
  const usual = [rows(4, "12.5"), rows(4, "11.5"), rows(4, "13.5")];

  it("is caught when dollars become cents, without the means if they are confidential", async () => {
    const cents = [...usual, rows(4, "1250")];
    expect((await after(cents, { check: "mean-jump" })).findings).toMatchObject([
      { column: "amount", expected: 12.5, actual: 1250 },
    ]);
    const { findings } = await after(
      cents,
      { check: "mean-jump", column: "amount" },
      { classification: "confidential" },
    );
    expect(findings.map(({ column, actual }) => [column, actual])).toEqual([["amount", undefined]]);
    expect(outline(await after([...usual, rows(4, "14")], { check: "mean-jump" }))).toEqual([]);
  });

  it("is caught when it empties", async () => {
    expect((await after([...usual, rows(4, "")], { check: "empty-share-jump" })).findings).toMatchObject([
      { column: "amount", expected: "0%", actual: "100%" },
    ]);
  });

  it("that is not there does not pass its rule", async () => {
    expect(outline(await after(usual, { check: "mean-jump", column: "price", severity: "error" }))).toEqual([
      "error rule-not-run",
    ]);
  });
});

describe("content and dates", () => {
  it("knows content that is sent again under another name", async () => {
    const again = await after([...counts(1, 2), { body: rows(1), path: "b.csv" }], { check: "repeated-content" });
    expect(messages(again)).toEqual([expect.stringContaining("release r0")]);
    expect(outline(await after(counts(1, 2, 3), { check: "repeated-content" }))).toEqual([]);
  });

  it.each([
    [{ modified_at: "2026-03-02T12:00:00Z" }, []],
    [{ modified_at: "2026-03-02T11:59:00Z" }, ["warning history-anomaly"]],
    [{}, ["warning rule-not-run"]],
  ])("judges the age of %j", async (delivery, expected) => {
    expect(outline(await after([delivery], { check: "staleness", maxAge: "2d" }))).toEqual(expected);
  });

  it.each([
    [1, 9, "10", undefined],
    [1, 9, 9, undefined],
    [1, 9, 11, "leaves a gap"],
    [1, 9, 8, "steps back"],
    [1, 9, "ten", "is not a whole number"],
    ["day", "2026-02-28", "2026-03-01T00:30+02:00", undefined],
    ["day", "2026-02-27", "2026-03-02", "leaves a gap"],
    ["weekday", "2026-02-27", "2026-03-02", undefined],
    ["weekday", "2026-02-26", "2026-03-02", "leaves a gap"],
    ["month", "2026-01-31", "2026-02-28", undefined],
    ["month", "2026-01-31", "2026-03-01", "leaves a gap"],
  ])("by steps of %j, goes from %j to %j", async (step, last, next, fault) => {
    const judgement = await after([{ at: last }, { at: next }], { check: "sequence", field: "at", step });
    expect(messages(judgement)).toEqual(fault ? [expect.stringContaining(fault)] : []);
  });

  it("follows a sequence in partition folders", async () => {
    const { findings } = await after([{ path: "n=1/a.csv" }, { path: "n=3/a.csv" }], { check: "sequence", field: "n" });
    expect(findings).toMatchObject([{ expected: 2, actual: 3 }]);
  });
});

describe("drift from the last release", () => {
  it.each([
    [[rows(2), "id,amount,tax\n1,2,3\n"], ["warning schema-drift tax"]],
    [[rows(2), "id\n1\n"], ["error schema-drift amount"]],
    [[rows(2), rows(2, "five")], ["error schema-drift amount"]],
    [[rows(2), rows(2, ""), rows(2, "five")], ["error schema-drift amount"]],
    [[rows(2), rows(2, "5.5"), rows(2), rows(0)], []],
  ])("in %j", async (deliveries, expected) => expect(outline(await after(deliveries))).toEqual(expected));
});

describe("a profile", () => {
  it("has no cell value, and no mean of a personal column", async () => {
    const schema = { fields: [{ name: "id" }, { name: "amount", type: "integer", personal: true }] };
    expect(
      JSON.stringify((await after([rows(3, "987654")], undefined, { tables: [{ files: "*", schema }] })).profile),
    ).not.toContain("987654");
    expect(JSON.stringify((await after([rows(1, "987654")])).profile)).not.toContain("987654");
  });

  it("stays under 32 KB, keeps the column that a rule names, and says what it lost", async () => {
    const names = Array.from({ length: 2000 }, (_, index) => `column_${index}`);
    const wide = (cell) => [names, names.map(() => cell), names.map(() => cell)].join("\n");
    const judgement = await after([wide(1), wide(100)], { check: "mean-jump", column: "column_1999", window: 1 });
    expect(JSON.stringify(judgement.profile).length).toBeLessThan(32_000);
    expect(outline(judgement)).toEqual(["warning history-anomaly column_1999", "warning rule-not-run"]);
  });
});

describe("the undeclared column names of a restricted source", () => {
  const restricted = { classification: "restricted" };
  const body = (cell) => `SECRET1,SECRET2\n1,${cell}\n2,${cell}\n`;

  it.each([
    [[body(5), body(5).replace("SECRET2", "secret2")], undefined, undefined],
    [[body(5), "SECRET1,SECRET3\n1,5\n"], undefined, "has renamed column 2."],
    [[body(5), "SECRET1\n1\n"], undefined, "has removed column 2."],
    [[body(5), body("x")], undefined, "has retyped column 2 from integer to string."],
    [[body(5), "SECRET3,SECRET4\n1,5\n"], undefined, "has none of the columns of the last release"],
    [[body(5), body(50)], { check: "mean-jump", window: 1 }, "column 2 has a mean"],
    [[body(5), body("")], { check: "empty-share-jump", window: 1 }, "column 2 is empty in 100%"],
    [[body(5)], { check: "mean-jump" }, "such as column 1, column 2"],
  ])("are in no profile and no message, after %j under %j", async (deliveries, rule, message) => {
    const { findings, profile } = await after(deliveries, rule, restricted);
    expect(messages({ findings })).toEqual(message ? [expect.stringContaining(message)] : []);
    expect(JSON.stringify([profile, findings.map(({ samples: _, ...rest }) => rest)])).not.toMatch(/secret/i);
  });

  it("are shown once a rule names them", async () => {
    const rule = { check: "mean-jump", column: "amount", window: 1 };
    expect(outline(await after([rows(2), rows(2, "50")], rule, restricted))).toEqual([
      "warning history-anomaly amount",
    ]);
  });

  it.each([
    ["restricted", "public"],
    ["public", "restricted"],
  ])("keep their history when the source goes from %s to %s", async (...classifications) => {
    const rules = [{ name: "rule", check: "mean-jump", window: 1 }];
    const [was, is] = classifications.map((classification) => contractOf({ tables: TABLES, rules, classification }));
    const { profile } = await judge(was, {}, NOW - DAY, []);
    expect((await judge(is, {}, NOW, [{ id: "r0", at: NOW - DAY, profile }])).findings).toEqual([]);
  });
});
