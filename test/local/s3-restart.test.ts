import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { describe, expect, it, onTestFinished } from "vitest";
import { noise, sha256 } from "../storage/object-store-contract.ts";
import { account, Bucket, connect, startEndpoint, temporaryFolder } from "./s3-fixture.ts";

async function spawnEndpoint(directory: string) {
  const options = JSON.stringify({ ...account, directory, buckets: [Bucket] });
  const script = join(import.meta.dirname, "s3-process.ts");
  const child = spawn(process.execPath, ["--import", "tsx", script, options], { stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const [url] = await once(createInterface(child.stdout), "line");
  return { child, s3: connect(url) };
}

function startEndlessUpload(s3: ReturnType<typeof connect>, abortSignal?: AbortSignal) {
  const Body = new PassThrough();
  Body.write(noise(200_000));
  return s3.putObject({ Bucket, Key: "half", Body, ContentLength: 1e6 }, { abortSignal }).catch((error) => error);
}

describe("the local S3 endpoint's folder", () => {
  it("keeps what was acknowledged before a kill, and nothing of what was half written", async () => {
    const directory = await temporaryFolder();
    const bodyFiles = () => readdir(join(directory, "bodies"));
    const { child, s3: before } = await spawnEndpoint(directory);
    const objects = { small: noise(100), large: noise(500_000) };
    for (const [Key, Body] of Object.entries(objects)) await before.putObject({ Bucket, Key, Body });
    const kept = await bodyFiles();
    const upload = startEndlessUpload(before);
    await expect.poll(bodyFiles).toHaveLength(kept.length + 1);
    child.kill("SIGKILL");
    await once(child, "exit");
    expect(await upload).toBeInstanceOf(Error);

    const { s3 } = await startEndpoint(directory);
    expect(await bodyFiles()).toEqual(kept);
    for (const [Key, Body] of Object.entries(objects)) {
      const bytes = await (await s3.getObject({ Bucket, Key })).Body?.transformToByteArray();
      expect(sha256(bytes ?? Buffer.of())).toBe(sha256(Body));
    }
    const { VersionId } = await s3.putObject({ Bucket, Key: "small", Body: "newer" });
    expect((await s3.listObjectVersions({ Bucket })).Versions).toMatchObject([
      { Key: "large" },
      { Key: "small", IsLatest: true, VersionId },
      { Key: "small", IsLatest: false },
    ]);
  });

  it("keeps nothing of an upload whose client hangs up", async () => {
    const { s3, directory, events } = await startEndpoint();
    const bodyFiles = () => readdir(join(directory, "bodies"));
    const hangUp = new AbortController();
    const upload = startEndlessUpload(s3, hangUp.signal);
    await expect.poll(bodyFiles).toHaveLength(1);
    hangUp.abort();
    await upload;
    await expect.poll(bodyFiles).toEqual([]);
    expect(events).toEqual([]);
  });

  it("serves one endpoint at a time", async () => {
    const { directory } = await startEndpoint();
    await expect(startEndpoint(directory)).rejects.toThrow(/another gate/);
  });
});
