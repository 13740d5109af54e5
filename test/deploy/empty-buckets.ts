import { CloudFormation } from "@aws-sdk/client-cloudformation";
import { S3 } from "@aws-sdk/client-s3";

/** Erases every version in a stack's own buckets, since CloudFormation deletes only an empty one. */
export async function emptyBucketsOf(StackName: string, connection): Promise<void> {
  const s3 = new S3({ ...connection, forcePathStyle: true });
  const { StackResources } = await new CloudFormation(connection).describeStackResources({ StackName });
  for (const { ResourceType, PhysicalResourceId: Bucket } of StackResources) {
    if (ResourceType === "AWS::S3::Bucket") await emptyBucket(s3, Bucket);
  }
}

async function emptyBucket(s3: S3, Bucket: string): Promise<void> {
  const { Versions = [], DeleteMarkers = [], IsTruncated } = await s3.listObjectVersions({ Bucket });
  const Objects = [...Versions, ...DeleteMarkers].map(({ Key, VersionId }) => ({ Key, VersionId }));
  if (Objects.length === 0) return;
  const { Errors: [refusal] = [] } = await s3.deleteObjects({ Bucket, Delete: { Objects } });
  if (refusal) throw new Error(`${refusal.Key} could not be deleted from ${Bucket}: ${refusal.Message}`);
  if (IsTruncated) await emptyBucket(s3, Bucket);
}
