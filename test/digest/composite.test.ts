import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseComposite } from "../../shared/digest/composite.ts";
import { measure } from "../../shared/measure/measure.ts";
import { answers, Measurement, planForClaim } from "../../shared/measure/measurement.ts";
import { createResumablePass } from "../../shared/measure/pass.ts";
import { checksOf, digestsMatch, judgeFile } from "../../shared/rules/judge-file.ts";

const MIB = 2 ** 20;
const large = Buffer.alloc(18 * MIB + 5, "0123456789a");

function uploaded(content, partSize, algorithm = "md5", encoding = "hex") {
  const parts = [];
  for (let at = 0; at === 0 || at < content.length; at += partSize) {
    parts.push(
      createHash(algorithm)
        .update(content.subarray(at, at + partSize))
        .digest(),
    );
  }
  return `${createHash(algorithm).update(Buffer.concat(parts)).digest(encoding)}-${parts.length}`;
}

const claimOf = (text, algorithm, partSize) => ({
  path: "a.bin",
  digests: {},
  composite: { ...parseComposite(text, algorithm), partSize },
});

async function judged(claim, content, size) {
  const measurement = Measurement.parse(await measure(Readable.from([content]), planForClaim(claim), size));
  expect(answers(measurement, planForClaim(claim))).toBe(true);
  return judgeFile(claim, { kind: "measured", measurement });
}

describe("a composite checksum", () => {
  it.each([5 * MIB, 8 * MIB, 15 * MIB, 17_179_870, 7 * MIB, 64 * MIB])(
    "is matched at %i bytes a part",
    async (size) => {
      expect(await judged(claimOf(`"${uploaded(large, size)}"`, "md5"), large, large.length)).toEqual([]);
    },
  );

  it("is matched in base64, and where the file's size is not known beforehand", async () => {
    expect(await judged(claimOf(uploaded(large, 8 * MIB, "sha256", "base64"), "sha256"), large)).toEqual([]);
  });

  it("fails for a changed file, and says how to state a part size", async () => {
    const changed = Buffer.from(large).fill("x", 9, 10);
    expect(await judged(claimOf(uploaded(large, 8 * MIB), "md5"), changed, large.length)).toMatchObject([
      { code: "digest-mismatch", nextStep: expect.stringContaining("manifest.partSize") },
    ]);
  });

  it("fails for a file that goes on after its last part", async () => {
    const claim = claimOf(uploaded(Buffer.from("abcd"), 2), "md5", 2);
    expect(await judged(claim, Buffer.from("abcde"))).toMatchObject([{ code: "digest-mismatch" }]);
  });

  it("is not passed by a measurement that did not take it", () => {
    const claim = claimOf(uploaded(Buffer.from("a"), 1), "md5");
    const measurement = { size: 1, digests: { sha256: "aa" } };
    expect(judgeFile(claim, { kind: "measured", measurement })).toMatchObject([{ code: "digest-unmeasured" }]);
    expect([answers(measurement, planForClaim(claim)), checksOf(claim)]).toEqual([false, ["md5-composite"]]);
  });

  it("is matched at any stated part size, wherever the pass is cut and resumed", async () => {
    const resumes = async (content, partSize, cut) => {
      const claim = claimOf(uploaded(content, partSize), "md5", partSize);
      const first = await createResumablePass(planForClaim(claim), content.length);
      await first.update(content.subarray(0, cut));
      const saved = JSON.parse(JSON.stringify(first.save()));
      const second = await createResumablePass(planForClaim(claim), content.length, saved);
      await second.update(content.subarray(cut));
      expect(digestsMatch(claim, await second.finish())).toBe(true);
    };
    const property = fc.asyncProperty(
      fc.uint8Array({ maxLength: 40 }),
      fc.integer({ min: 1, max: 9 }),
      fc.nat(12),
      resumes,
    );
    await fc.assert(property, { seed: 4, numRuns: 100 });
  });

  it.each(["", "-0", "-10001", "-x", "0-2"])("is not read from an MD5 that ends in %j", (ending) => {
    expect(parseComposite(`${"a".repeat(32)}${ending}`, "md5")).toBeUndefined();
  });
});
