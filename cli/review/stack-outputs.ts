import { type CloudFormationClient, DescribeStacksCommand } from "@aws-sdk/client-cloudformation";
import { UsageError } from "../io.ts";

/** The CDK puts the construct's path before an output's name, and a hash after it. This name reveals the path. */
const LANDMARK = "ReviewApiUrl";
const TIMEOUT_MS = 30_000;

/** Gives one of the gate's outputs by its name in infra/smartrun.ts. */
export type StackOutputs = (name: string) => string;

export async function stackOutputs(client: CloudFormationClient, stack: string): Promise<StackOutputs> {
  const { Stacks } = await client
    .send(new DescribeStacksCommand({ StackName: stack }), { abortSignal: AbortSignal.timeout(TIMEOUT_MS) })
    .catch((cause: Error) => {
      throw new UsageError(
        `The stack ${stack} could not be looked up: ${cause.message}\nCheck its name, your AWS credentials and AWS_REGION.`,
        { cause },
      );
    });
  const outputs = Stacks?.[0]?.Outputs ?? [];
  const [landmark, ...others] = outputs.filter(({ OutputKey }) => OutputKey?.includes(LANDMARK));
  if (!landmark?.OutputKey || !URL.canParse(landmark.OutputValue ?? "")) {
    throw new UsageError(
      `The stack ${stack} has no ${LANDMARK} output. Name the stack that holds Smartrun, once it has finished deploying.`,
    );
  }
  if (others.length > 0) {
    throw new UsageError(`The stack ${stack} holds more than one gate. Deploy each in a stack of its own.`);
  }

  const path = landmark.OutputKey.slice(0, landmark.OutputKey.lastIndexOf(LANDMARK));
  return (name) => {
    const value = outputs.find(({ OutputKey }) => OutputKey?.startsWith(path + name))?.OutputValue;
    if (value !== undefined) return value;
    throw new UsageError(`The stack ${stack} has no ${name} output. Use the same version of Smartrun as the gate.`);
  };
}
