import { onTestFinished } from "vitest";
import { connectionTo, REGION } from "../../local/connection.ts";
import { openDataFolder } from "../../local/data-folder.ts";
import { startS3Endpoint } from "../../local/s3/server.ts";
import { createS3Client } from "../../shared/storage/s3-client.ts";
import { s3ObjectStore } from "../../shared/storage/s3-object-store.ts";
import { scratchFolder } from "./scratch-folder.ts";

export const bucket = "files";

/** A data folder and a bucket, with no gate at work on them. */
export async function folderAndBucket() {
  const data = await openDataFolder(scratchFolder());
  onTestFinished(data.close);
  const { credentials } = data;
  const endpoint = await startS3Endpoint({
    directory: `${data.internal}/s3`,
    port: 0,
    buckets: [bucket],
    credentials,
    region: REGION,
    onEvent() {},
  });
  onTestFinished(endpoint.close);
  return { data, store: s3ObjectStore(createS3Client(connectionTo(endpoint.url, credentials))) };
}
