import { CloudFormationClient, DescribeStacksCommand } from "@aws-sdk/client-cloudformation";
import { SignatureV4 } from "@smithy/signature-v4";
import { UsageError } from "../io.ts";
import type { Connection } from "./connection.ts";

/** The CDK adds the construct's path and a hash around an output's name. */
const OUTPUT_NAME = "ReviewApiUrl";
const TIMEOUT_MS = 30_000;

async function reviewApiUrlOf(client: CloudFormationClient, stack: string): Promise<string> {
  const { Stacks } = await client
    .send(new DescribeStacksCommand({ StackName: stack }), { abortSignal: AbortSignal.timeout(TIMEOUT_MS) })
    .catch((cause: Error) => {
      throw new UsageError(
        `The stack ${stack} could not be looked up: ${cause.message}\nCheck its name, your AWS credentials and AWS_REGION.`,
        { cause },
      );
    });
  const [url, ...others] = (Stacks?.[0]?.Outputs ?? [])
    .filter(({ OutputKey }) => OutputKey?.includes(OUTPUT_NAME))
    .map(({ OutputValue }) => OutputValue);
  if (url === undefined || !URL.canParse(url)) {
    throw new UsageError(
      `The stack ${stack} has no ${OUTPUT_NAME} output. Name the stack that holds Smartrun, once it has finished deploying.`,
    );
  }
  if (others.length > 0) {
    throw new UsageError(`The stack ${stack} holds more than one gate. Deploy each in a stack of its own.`);
  }
  return url.replace(/\/$/, "");
}

/** Uses the credentials and region that the AWS SDK finds. */
export async function awsConnection(stack: string): Promise<Connection> {
  const client = new CloudFormationClient();
  const baseUrl = await reviewApiUrlOf(client, stack);
  const { credentials, region, sha256 } = client.config;
  const signer = new SignatureV4({ service: "execute-api", credentials, region, sha256 });
  return {
    baseUrl,
    async headersFor({ protocol, hostname, host, pathname, searchParams }) {
      const query = Object.fromEntries(searchParams);
      const signed = await signer.sign({ method: "GET", protocol, hostname, path: pathname, query, headers: { host } });
      return signed.headers;
    },
    whenUnreachable: `The review API at ${baseUrl} does not answer. Check your network, then try again.`,
    whenRefused: `The review API refused your AWS identity. It needs execute-api:Invoke on ${baseUrl}/api/*.`,
  };
}
