import { createHash } from "node:crypto";
import { describe, expect, it } from "vitest";
import { Contract } from "../../shared/contract/contract.ts";
import { sha256Hex } from "../../shared/digest/fingerprint.ts";
import { UnreadableError } from "../../shared/verify/file-tree.ts";
import { verifyTree } from "../../shared/verify/verify.ts";

const BODY = "id,name\n1,Ana\n2,Bo\n";
const MD5 = createHash("md5").update(BODY).digest("hex");
const sums = (...paths) => paths.map((path) => `${sha256Hex(BODY)}  ${path}\n`).join("");

/** A file whose content is an error throws it when read. */
function treeOf(files, reads = []) {
  return {
    async *list() {
      yield* Object.keys(files).map((path) => ({ path }));
    },
    file: async (path) => ({
      size: files[path].length ?? 0,
      async *read() {
        reads.push(path);
        if (files[path] instanceof Error) throw files[path];
        yield Buffer.from(files[path]);
      },
    }),
  };
}

async function outline(files, options = {}) {
  const { deliveries } = await verifyTree(treeOf(files), { now: Date.now(), ...options });
  return deliveries.map(({ manifest, verdict, findings }) => [
    manifest,
    verdict,
    ...findings.map(({ code, file }) => `${code} ${file}`),
  ]);
}

describe("verifying a tree", () => {
  it("reads a file once for all its manifests, and an unlisted one never", async () => {
    const reads = [];
    const files = { "a.csv": BODY, "a.csv.md5": MD5, SHA256SUMS: sums("a.csv"), "b.csv": BODY };
    const { deliveries } = await verifyTree(treeOf(files, reads), { now: Date.now() });
    const digests = { md5: MD5, sha256: sha256Hex(BODY) };
    const file = { path: "a.csv", verdict: "pass", size: BODY.length, digests, records: 2 };
    expect(deliveries.map((delivery) => delivery.files)).toEqual([[file], [file]]);
    expect(reads.sort()).toEqual(["SHA256SUMS", "a.csv", "a.csv.md5"]);
  });

  it("judges each delivery alone, and gives the worst verdict", async () => {
    const files = { "x/a": BODY, "x/SHA256SUMS": sums("a"), "y/a": "other", "y/SHA256SUMS": sums("a", "b") };
    expect((await verifyTree(treeOf(files), { now: Date.now() })).verdict).toBe("fail");
    expect(await outline(files)).toEqual([
      ["x/SHA256SUMS", "pass"],
      ["y/SHA256SUMS", "fail", "digest-mismatch y/a", "file-missing y/b"],
    ]);
  });

  it("names an unlisted file once, in the nearest delivery", async () => {
    expect(await outline({ "x/a": BODY, "x/SHA256SUMS": sums("a"), "x/y/b": "", "x/.DS_Store": "", c: "" })).toEqual([
      ["x/SHA256SUMS", "warn", "file-unlisted x/y/b"],
      [null, "warn", "file-unlisted c"],
    ]);
  });

  it("checks an ignored name that a manifest lists", async () => {
    expect(await outline({ "Thumbs.db": "other", SHA256SUMS: sums("Thumbs.db") })).toEqual([
      ["SHA256SUMS", "fail", "digest-mismatch Thumbs.db"],
    ]);
  });

  it.each([{}, { "a.csv": BODY }])("fails %j, which has no manifest", async (files) => {
    expect(await outline(files)).toEqual([[null, "fail", "manifest-missing undefined"]]);
  });

  it("blames an invalid manifest, and not its files", async () => {
    expect(await outline({ a: BODY, SHA256SUMS: "" })).toEqual([["SHA256SUMS", "fail", "manifest-invalid SHA256SUMS"]]);
  });

  it("fails a file or a manifest that cannot be read", async () => {
    const denied = new UnreadableError("permission is denied");
    expect(await outline({ a: denied, MD5SUMS: denied, SHA256SUMS: sums("a") })).toEqual([
      ["MD5SUMS", "fail", "file-unreadable MD5SUMS"],
      ["SHA256SUMS", "fail", "file-unreadable a"],
    ]);
  });

  it("finds a file under another spelling, and names one that differs in letter case", async () => {
    const files = { "cafe\u0301": BODY, "A.csv": BODY, SHA256SUMS: sums("caf\u00e9", "a.csv") };
    const [{ files: listed, findings }] = (await verifyTree(treeOf(files), { now: Date.now() })).deliveries;
    expect(listed[0]).toMatchObject({ path: "cafe\u0301", verdict: "pass" });
    expect(findings[0]).toMatchObject({ code: "file-missing", message: expect.stringContaining("letter case") });
  });

  it("takes the contract's word on what is a manifest and what is ignored", async () => {
    const contract = Contract.parse({ source: "lab", manifest: { files: "*.chk" }, ignore: "*.log" });
    const files = { MD5SUMS: BODY, "run.log": "", "a.chk": sums("MD5SUMS") };
    expect(await outline(files, { contract })).toEqual([["a.chk", "pass"]]);
  });

  it("tells of its progress up to the total that it gave", async () => {
    const [totals, done] = [[], { files: 0, bytes: 0 }];
    const advance = ({ files, bytes }) => Object.assign(done, { files: done.files + files, bytes: done.bytes + bytes });
    const progress = { begin: (total) => totals.push(total), advance };
    await verifyTree(treeOf({ a: BODY, b: "", SHA256SUMS: sums("a", "b", "c") }), { progress, now: Date.now() });
    expect([...totals, done]).toEqual(Array(2).fill({ files: 2, bytes: BODY.length }));
  });

  it("gives no verdict when the fault is not the file's", async () => {
    const error = new Error("too many open files");
    await expect(verifyTree(treeOf({ a: error, SHA256SUMS: sums("a") }), { now: Date.now() })).rejects.toBe(error);
  });
});

describe("verifying a bag", () => {
  const BAG = {
    "bagit.txt": "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n",
    "bag-info.txt": `Payload-Oxum: ${BODY.length}.1\n`,
    "manifest-sha256.txt": sums("data/MD5SUMS"),
    "data/MD5SUMS": BODY,
  };

  it("lists its payload alone as files, and takes a manifest there for payload", async () => {
    const { deliveries } = await verifyTree(treeOf({ ...BAG, "data/.DS_Store": "x" }), { now: Date.now() });
    expect(deliveries).toMatchObject([{ manifest: "bagit.txt", verdict: "pass", files: [{ path: "data/MD5SUMS" }] }]);
  });

  it("fails an unlisted file in its payload", async () => {
    expect(await outline({ ...BAG, "data/b": "" })).toEqual([
      ["bagit.txt", "fail", "file-unlisted data/b", "total-mismatch bagit.txt"],
    ]);
  });

  it("names the control file that cannot be read", async () => {
    const files = { ...BAG, "bag-info.txt": new UnreadableError("permission is denied") };
    expect(await outline(files)).toEqual([["bagit.txt", "fail", "file-unreadable bag-info.txt"]]);
  });
});
