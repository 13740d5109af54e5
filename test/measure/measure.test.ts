import { Readable } from "node:stream";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { sha256Hex } from "../../shared/digest/fingerprint.ts";
import { measure } from "../../shared/measure/measure.ts";
import {
  answers,
  countFor,
  Measurement,
  mergePlans,
  Plan,
  planFor,
  planForClaim,
} from "../../shared/measure/measurement.ts";
import { createResumablePass } from "../../shared/measure/pass.ts";

const TABLE = 'id,name\r\n1,"A\r\n""na"""\r\n2,Bo\r\n';
const measured = (content, plan) => measure(Readable.from([Buffer.from(content)]), plan);
const stored = (value) => JSON.parse(JSON.stringify(value));

describe("measuring", () => {
  it("gives size, digests and records", async () => {
    expect(await measured(TABLE, planFor("A.CSV", []))).toMatchObject({
      size: TABLE.length,
      digests: { sha256: sha256Hex(TABLE) },
      records: 2,
    });
  });

  it("counts another name's records only when they are claimed", async () => {
    const claim = { path: "a.dat", digests: {} };
    const uncounted = await measured(TABLE, planForClaim(claim));
    const plan = planForClaim({ ...claim, records: 2 });
    expect(uncounted.records).toBeUndefined();
    expect(answers(uncounted, plan)).toBe(false);
    expect((await measured(TABLE, plan)).records).toBe(2);
  });

  it("asks for another read when a digest or a dialect is new", async () => {
    const measurement = await measured(TABLE, planFor("a.csv", ["sha1"]));
    expect(answers(measurement, planForClaim({ path: "a.csv", digests: { sha1: "0" }, records: 2 }))).toBe(true);
    expect(answers(measurement, planFor("a.csv", ["md5"]))).toBe(false);
    expect(answers(measurement, planForClaim({ path: "a.csv", digests: {}, dialect: { headerRows: 0 } }))).toBe(false);
  });

  it("gives each claim the count of its own dialect", async () => {
    const claims = [undefined, { headerRows: 0 }].map((dialect) => ({ path: "a.csv", digests: {}, dialect }));
    const measurement = await measured(TABLE, claims.map(planForClaim).reduce(mergePlans));
    expect(claims.map((claim) => countFor(claim, measurement))).toEqual([{ records: 2 }, { records: 3 }]);
  });

  it("answers every plan that was merged in, whatever the content, also after storage", async () => {
    const claim = fc.record({
      path: fc.constantFrom("a.csv", "a.tsv", "a.ndjson", "a.bin"),
      digests: fc.dictionary(fc.constantFrom("md5", "sha1", "sha512"), fc.constant("0")),
      records: fc.option(fc.nat(), { nil: undefined }),
      dialect: fc.constantFrom(undefined, { headerRows: 0, delimiter: ";" }, { delimiter: "||" }),
    });
    const property = fc.asyncProperty(fc.array(claim, { minLength: 1 }), fc.uint8Array(), async (claims, content) => {
      const plans = claims.map(planForClaim);
      const merged = Plan.parse(stored(plans.reduce(mergePlans)));
      const measurement = Measurement.parse(stored(await measured(content, merged)));
      expect([merged, ...plans].filter((plan) => !answers(measurement, plan))).toEqual([]);
      expect(plans.reduceRight(mergePlans)).toEqual(merged);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it("passes on an error of the stream", async () => {
    const error = new Error("connection reset");
    async function* broken() {
      yield Buffer.from(TABLE);
      throw error;
    }
    await expect(measure(broken(), planFor("a.csv", []))).rejects.toBe(error);
  });
});

describe("a pass that is cut and resumed", () => {
  const long = `id,name\r\n${"1,A\r\n".repeat(14_000)}${TABLE}`;
  const longUtf16 = Buffer.from(`\ufeff${long}`, "utf16le");
  const around = (offset, reach) => Array.from({ length: reach * 2 + 1 }, (_, index) => offset - reach + index);

  it.each([
    ["a short table", "a.csv", Buffer.from(TABLE), around(TABLE.length / 2, TABLE.length / 2)],
    ["a long table", "a.csv", Buffer.from(long), [...around(65_536, 3), ...around(long.length - 15, 15)]],
    ["UTF-16", "a.csv", longUtf16, [1, ...around(65_536, 2), ...around(longUtf16.length - 25, 25)]],
    ["JSON Lines", "a.jsonl", Buffer.from('{"a":1}\r\n\n'.repeat(7000)), around(69_000, 6)],
  ])("gives the same measurement of %s", async (_, path, content, cuts) => {
    const plan = planFor(path, ["md5", "sha1", "sha512"]);
    const whole = await measured(content, plan);
    expect(whole.records).toBeGreaterThan(0);
    for (const cut of cuts) {
      const first = await createResumablePass(plan);
      await first.update(content.subarray(0, cut));
      const saved = stored(first.save());
      const second = await createResumablePass(plan, undefined, saved);
      await second.update(content.subarray(saved.size));
      expect(await second.finish()).toEqual(whole);
    }
  });
});
