import { RemovalPolicy, Stack } from "aws-cdk-lib";
import { PolicyStatement, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { Key } from "aws-cdk-lib/aws-kms";
import { Topic } from "aws-cdk-lib/aws-sns";
import { EmailSubscription } from "aws-cdk-lib/aws-sns-subscriptions";
import type { Construct } from "constructs";

/** Encrypted under a key of its own: CloudWatch may not use `aws/sns`, and an alarm would then tell nobody. */
export function alarmTopic(scope: Construct, id: string, email: string | undefined): Topic {
  const principals = [new ServicePrincipal("cloudwatch.amazonaws.com")];
  const masterKey = new Key(scope, `${id}Key`, {
    description: "Encrypts Smartrun's alarms",
    enableKeyRotation: true,
    // It guards only messages on their way.
    removalPolicy: RemovalPolicy.DESTROY,
  });
  masterKey.addToResourcePolicy(
    new PolicyStatement({ principals, actions: ["kms:Decrypt", "kms:GenerateDataKey*"], resources: ["*"] }),
  );

  const topic = new Topic(scope, id, { masterKey, enforceSSL: true });
  // The policy that demands TLS takes the place of the default one, which is what lets alarms publish.
  topic.addToResourcePolicy(
    new PolicyStatement({
      principals,
      actions: ["sns:Publish"],
      resources: [topic.topicArn],
      conditions: { StringEquals: { "aws:SourceAccount": Stack.of(scope).account } },
    }),
  );
  if (email !== undefined) topic.addSubscription(new EmailSubscription(email));
  return topic;
}
