import { Duration, RemovalPolicy, Stack } from "aws-cdk-lib";
import { PolicyStatement, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import {
  BlockPublicAccess,
  Bucket,
  BucketEncryption,
  type BucketProps,
  CfnBucket,
  EventType,
  ObjectOwnership,
} from "aws-cdk-lib/aws-s3";
import type { IQueue } from "aws-cdk-lib/aws-sqs";
import { Construct } from "constructs";

const PRIVATE_AND_KEPT: BucketProps = {
  versioned: true,
  encryption: BucketEncryption.S3_MANAGED,
  enforceSSL: true,
  blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
  // With ACLs, a file from another account could be unreadable to the gate.
  objectOwnership: ObjectOwnership.BUCKET_OWNER_ENFORCED,
  lifecycleRules: [{ abortIncompleteMultipartUploadAfter: Duration.days(7) }],
  removalPolicy: RemovalPolicy.RETAIN,
};

export class Buckets extends Construct {
  readonly landing = new Bucket(this, "Landing", PRIVATE_AND_KEPT);
  readonly verified = new Bucket(this, "Verified", PRIVATE_AND_KEPT);
  readonly quarantine = new Bucket(this, "Quarantine", PRIVATE_AND_KEPT);
  readonly work = new Bucket(this, "Work", PRIVATE_AND_KEPT);

  constructor(scope: Construct, id: string, { arrivals }: { readonly arrivals: IQueue }) {
    super(scope, id);
    notifyOfChanges(this.landing, arrivals);
  }
}

/** Set on the bucket itself: `addEventNotification` would deploy a custom resource, with a function and a role. */
function notifyOfChanges(bucket: Bucket, queue: IQueue): void {
  // S3 tries the queue as it creates the bucket, so the policy comes first and cannot name the bucket.
  // Inspect refuses an event of any other bucket.
  const { policyDependable } = queue.addToResourcePolicy(
    new PolicyStatement({
      principals: [new ServicePrincipal("s3.amazonaws.com")],
      actions: ["sqs:SendMessage"],
      resources: [queue.queueArn],
      conditions: { StringEquals: { "aws:SourceAccount": Stack.of(bucket).account } },
    }),
  );
  const resource = bucket.node.defaultChild;
  if (!(CfnBucket.isCfnBucket(resource) && policyDependable)) {
    throw new Error("The landing bucket and the arrivals queue must belong to this stack.");
  }
  resource.node.addDependency(policyDependable);
  resource.notificationConfiguration = {
    queueConfigurations: [EventType.OBJECT_CREATED, EventType.OBJECT_REMOVED].map((event) => ({
      event,
      queue: queue.queueArn,
    })),
  };
}
