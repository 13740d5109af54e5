import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { S3, type S3ClientConfig } from "@aws-sdk/client-s3";
import { expect, onTestFinished } from "vitest";
import type { S3Notification } from "../../local/s3/notification.ts";
import { startS3Endpoint } from "../../local/s3/server.ts";

export const Bucket = "landing";
export const account = { region: "us-east-1", credentials: { accessKeyId: "test", secretAccessKey: "testtest" } };

export const clientConfig = (endpoint: string) => ({ ...account, endpoint, forcePathStyle: true });

export async function temporaryFolder() {
  const directory = await mkdtemp(join(tmpdir(), "smartrun-s3-"));
  onTestFinished(() => rm(directory, { recursive: true, force: true }));
  return directory;
}

/** The SDK as a producer has it, but without retries, which would hide a fault. */
export function connect(url: string, config: S3ClientConfig = {}) {
  // With no logger of its own, the SDK prints a warning for each streamed upload that fails.
  const logger = { debug() {}, info() {}, warn() {}, error() {} };
  const s3 = new S3({ ...clientConfig(url), maxAttempts: 1, logger, ...config });
  onTestFinished(() => s3.destroy());
  return s3;
}

/** An endpoint that lasts for one test, and fails it on any fault of its own. */
export async function startEndpoint(folder?: string) {
  const directory = folder ?? (await temporaryFolder());
  const events: S3Notification[] = [];
  const faults: unknown[] = [];
  const endpoint = await startS3Endpoint({
    ...account,
    directory,
    port: 0,
    buckets: [Bucket, "verified"],
    onEvent: (notification) => events.push(notification),
    onError: (error) => faults.push(error),
  });
  onTestFinished(async () => {
    await endpoint.close();
    expect(faults).toEqual([]);
  });
  return { ...endpoint, directory, events, s3: connect(endpoint.url) };
}
