import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { manifestCommand } from "../../cli/commands/manifest.ts";
import { sendCommand } from "../../cli/commands/send.ts";
import { verifyCommand } from "../../cli/commands/verify.ts";
import { sha256Hex } from "../../shared/digest/fingerprint.ts";
import { account, Bucket, startEndpoint } from "../local/s3-fixture.ts";
import { loopbackServer } from "../origins/loopback-server.ts";
import { capturedRun } from "./captured-run.ts";
import { folderOf, gateFolderFor } from "./folder-of.ts";

const smartrun = (...words) => capturedRun([manifestCommand, sendCommand, verifyCommand], words);
const sums = (...names) => names.map((name) => `${sha256Hex(name)}  ${name}\n`).join("");
const sendTo = (url, root, ...words) =>
  smartrun("send", root, "--to", "lab/1", "--local", gateFolderFor(url, account.credentials), ...words);

/** Takes uploads as a bucket with no versions does. `onPut` may give another status. */
async function plainBucket(onPut = (_key) => {}) {
  const keys = [];
  const { url } = await loopbackServer((request, response) => {
    const key = new URL(request.url, "http://bucket").pathname.replace("/landing/lab/1/", "");
    request.resume().on("end", () => {
      response.statusCode = onPut(key) ?? 200;
      if (response.statusCode === 200) keys.push(key);
      response.end();
    });
  });
  return { url, keys };
}

describe("smartrun send", () => {
  it("gives a folder its manifest, and uploads small and large files with checksums", async () => {
    const { url, s3 } = await startEndpoint();
    const root = folderOf({ "sub/a +%.csv": "id\n1\n", large: Buffer.alloc(9 * 1024 ** 2, "x"), empty: "" });
    expect(JSON.parse((await sendTo(url, root, "--json")).stdout)).toMatchObject({
      sent: true,
      uploaded: { files: 4 },
    });

    const verified = await smartrun("verify", "s3://landing/lab/1", "--local", gateFolderFor(url, account.credentials));
    expect(verified.stdout).toContain("Passed: 3 listed files.");
    for (const Key of ["lab/1/large", "lab/1/manifest.json"]) {
      expect((await s3.headObject({ Bucket, Key, ChecksumMode: "ENABLED" })).ChecksumCRC32).toBeDefined();
    }
  });

  it("sends a bag's payload, then its control files, then its declaration", async () => {
    const { url, keys } = await plainBucket();
    const root = folderOf({ a: "", z: "" });
    await smartrun("manifest", root, "--format", "bagit");
    expect((await sendTo(url, root)).status).toBe(0);
    expect([keys.slice(0, 2).sort(), keys.slice(2, -1).sort(), keys.at(-1)]).toEqual([
      ["data/a", "data/z"],
      ["bag-info.txt", "manifest-sha256.txt", "tagmanifest-sha256.txt"],
      "bagit.txt",
    ]);
  });

  it("sends nothing of a folder that fails its check", async () => {
    const { url, keys } = await plainBucket();
    const { status, stdout } = await sendTo(url, folderOf({ a: "a", b: "other", SHA256SUMS: sums("a", "b") }));
    expect([status, keys, stdout]).toEqual([1, [], expect.stringContaining("digest-mismatch")]);
  });

  it("leaves an unlisted file behind only when told to", async () => {
    const { url, keys } = await plainBucket();
    const root = folderOf({ a: "a", b: "b", SHA256SUMS: sums("a") });
    expect(await sendTo(url, root)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("no manifest lists b"),
    });
    expect([(await sendTo(url, root, "--listed-only")).status, keys]).toEqual([0, ["a", "SHA256SUMS"]]);
  });

  it("sends no manifest after an upload that failed", async () => {
    const { url, keys } = await plainBucket((key) => (key === "b" ? 403 : 200));
    const { status, stderr } = await sendTo(url, folderOf({ a: "a", b: "b", SHA256SUMS: sums("a", "b") }));
    expect([status, keys, stderr]).toEqual([2, ["a"], expect.stringContaining("so no manifest was sent")]);
  });

  it("does not send a file that changed after its check", async () => {
    const root = folderOf({ a: "" });
    await smartrun("manifest", root, "--format", "bagit");
    const { url, keys } = await plainBucket(() => writeFileSync(join(root, "bag-info.txt"), "changed"));
    expect((await sendTo(url, root)).stderr).toContain("it changed after it was checked");
    expect(keys.filter((key) => key.startsWith("bag"))).toEqual([]);
  });

  it.each(["", "/lab", "lab/../erp", "_receipts/lab", "s3://"])("refuses to send to %j", async (to) => {
    const { url, keys } = await plainBucket();
    expect([(await sendTo(url, folderOf({ a: "" }), "--to", to)).status, keys]).toEqual([2, []]);
  });
});
