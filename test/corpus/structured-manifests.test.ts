import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folderTree } from "../../cli/verify/folder-tree.ts";
import { verifyTree } from "../../shared/verify/verify.ts";
import { read } from "../manifest/read.ts";

const CORPUS = process.env.SMARTRUN_CORPUS;
if (!CORPUS) throw new Error("Set SMARTRUN_CORPUS to the folder that holds the corpus.");
const inCorpus = (...steps: string[]) => join(CORPUS, ...steps);

async function verify(...steps: string[]) {
  const { verdict, deliveries } = await verifyTree(folderTree(inCorpus(...steps)), { now: Date.now() });
  const findings = deliveries.flatMap((delivery) => delivery.findings);
  const told = (level) =>
    findings.filter(({ severity }) => severity === level).map((each) => `${each.code} ${each.message}`);
  return { verdict, deliveries, errors: told("error"), warnings: told("warning"), notes: told("info") };
}

/** Every error of each bag that must fail, by the bag's name. */
const FAULTS: [RegExp, ...RegExp[]][] = [
  [/baginfo-missing-encoding/, /^manifest-invalid bagit.txt, line 2: .*missing/],
  [/bom-in-bagit/, /^manifest-invalid bagit.txt.*byte order mark/],
  [/corrupt-data-file/, /^digest-mismatch .*data\/bare-filename/, /^total-mismatch .* 66, .* 58/],
  [/corrupt-tag-file/, /^digest-mismatch .*bag-info/, /^digest-mismatch .*bagit/, /^digest-mismatch .*manifest-md5/],
  [/extra-file-in-bag/, /^file-unlisted data\/bar/, /^total-mismatch .* 2, .* 1/, /^total-mismatch .* 58, .* 29/],
  [/invalid-version-number/, /^manifest-invalid .*version "\.97"/],
  [/missing-baginfo/, /^file-missing bag-info.txt/],
  [/missing-bagit.txt/, /^manifest-missing /],
  [/out-of-scope.*for-fetch/, /^manifest-invalid fetch.txt, line 1: .*leaves the bag/],
  [/dot-notation/, /manifest-md5.txt, line 3: .*leaves the bag/, /manifest-md5.txt, line 4: .*leaves the bag/],
  [/out-of-scope/, /^manifest-invalid manifest-md5.txt, line 3: .*leaves the bag/],
  [/v0.97.*twice-with-different-hashes/, /^manifest-invalid .*data\/README.*different claim/],
  [/v1.0.*listed-twice/, /^manifest-invalid .*data\/README.*only once/],
  [/invalid-whitespace/, /^manifest-invalid bagit.txt, line 1: .*"BagIt-Version : 1.0"/],
  [/notAllManifestsListAllFiles/, /^file-unlisted data\/missingFromManifest.txt/],
  // These two pass only on a file system that folds case, or with a file that the suite leaves out.
  [/different-case/, /^file-missing data\/HELLO.txt/],
  [/special-system-files/, /^file-missing data\/.DS_Store/, /^total-mismatch .* 1, .* 2/],
];

const REMARKS = {
  "made-with-md5sum-tools": /md5sum's marker/,
  "relative-path": /"\.\/" before the path/,
  "same-filename-listed-twice-with-different-normalization": /another Unicode form/,
  "same-filename-listed-twice-with-the-same-hash": /also listed on line 1/,
};

describe("the BagIt conformance suite", () => {
  const bags = readdirSync(inCorpus("bagit"), { recursive: true, encoding: "utf8" }).filter(
    (path) => path.split("/").length === 3,
  );
  const valid = bags.filter((bag) => bag.includes("/valid/"));
  const remarked = Object.keys(REMARKS).map((name) => `v0.97/warning/${name}`);
  const faulty = bags.filter((bag) => !valid.includes(bag) && !remarked.includes(bag));

  it("is all there", () => expect([valid.length, remarked.length, faulty.length]).toEqual([27, 4, 29]));

  it.each(valid)("passes %s as one delivery", async (bag) => {
    const deliveries = [{ manifest: "bagit.txt" }];
    expect(await verify("bagit", bag)).toMatchObject({ verdict: "pass", errors: [], warnings: [], deliveries });
  });

  it.each(Object.entries(REMARKS))("accepts %s, and says what is odd", async (name, remark) => {
    const { errors, warnings, notes } = await verify("bagit/v0.97/warning", name);
    expect(errors).toEqual([]);
    expect([...warnings, ...notes]).toContainEqual(expect.stringMatching(remark));
  });

  it.each(faulty)("fails %s for its own fault", async (bag) => {
    const [, ...faults] = FAULTS.find(([name]) => name.test(bag)) ?? [];
    const { verdict, errors } = await verify("bagit", bag);
    expect(verdict).toBe("fail");
    expect(errors).toEqual(expect.arrayContaining(faults.map((fault) => expect.stringMatching(fault))));
    expect(errors.filter((error) => !faults.some((fault) => fault.test(error)))).toEqual([]);
  });
});

describe("the samples of the CNM schema", () => {
  const sample = (name) => readFileSync(inCorpus("specs/cnm/samples", name), "utf8");
  const notification = sample("cumulus_sns_v1.6_notification.json");

  it("refuses the notification at its placeholder of a checksum", async () => {
    expect(await read("sample.json", notification)).toMatchObject({
      format: "cnm",
      findings: [{ code: "manifest-invalid", line: 23, message: expect.stringContaining("SHA-512 has 128") }],
    });
  });

  it("reads the notification once its checksum is one", async () => {
    const sha512 = "ab".repeat(64);
    expect((await read("sample.json", notification.replace("12312312312313", sha512))).claims).toMatchObject([
      { path: "production_file.nc", size: 123456 },
      { path: "production_file.png", size: 12345, digests: { sha512 } },
    ]);
  });

  it("refuses the response", async () => {
    const { findings } = await read("sample.json", sample("cumulus_sns_v1.3_response_failure.json"));
    expect(findings).toMatchObject([{ code: "manifest-invalid", message: expect.stringContaining("reply") }]);
  });
});

describe("published data packages", () => {
  it.each([
    ["oil-prices", 8, 25_390],
    ["country-codes", 1, 249],
  ])("%s has %i sound tables of %i records", async (name, tables, records) => {
    const { errors, deliveries } = await verify("datasets", name);
    const files = deliveries.flatMap((delivery) => delivery.files);
    expect([errors, files.length]).toEqual([[], tables]);
    expect(files.reduce((sum, file) => sum + (file.records ?? 0), 0)).toBe(records);
  });
});
