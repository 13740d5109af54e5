import type { CatalogEvent } from "./catalog.ts";
import { formEncode } from "./request.ts";

const PRINCIPAL = { principalId: "local" };

export type S3Notification = ReturnType<typeof toNotification>;

/** The message that S3 sends straight to a queue. */
export function toNotification({ name, bucket, version, sequencer }: CatalogEvent, region: string) {
  const created = name.startsWith("ObjectCreated:") ? version.content : undefined;
  return {
    Records: [
      {
        eventVersion: "2.1",
        eventSource: "aws:s3",
        awsRegion: region,
        eventTime: new Date().toISOString(),
        eventName: name,
        userIdentity: PRINCIPAL,
        requestParameters: { sourceIPAddress: "127.0.0.1" },
        responseElements: { "x-amz-request-id": sequencer, "x-amz-id-2": sequencer },
        s3: {
          s3SchemaVersion: "1.0",
          configurationId: "local",
          bucket: { name: bucket, ownerIdentity: PRINCIPAL, arn: `arn:aws:s3:::${bucket}` },
          object: {
            key: formEncode(version.key),
            ...(created && { size: created.body.size, eTag: created.etag }),
            versionId: version.id,
            sequencer,
          },
        },
      },
    ],
  };
}
