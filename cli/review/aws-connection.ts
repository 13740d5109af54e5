import { CloudFormationClient } from "@aws-sdk/client-cloudformation";
import { SignatureV4 } from "@smithy/signature-v4";
import type { Connection } from "./connection.ts";
import { type StackOutputs, stackOutputs } from "./stack-outputs.ts";

/** Uses the credentials and region that the AWS SDK finds. */
export async function awsConnection(stack: string): Promise<Connection> {
  const client = new CloudFormationClient();
  return signedConnection(client, await stackOutputs(client, stack));
}

export function signedConnection(client: CloudFormationClient, output: StackOutputs): Connection {
  const baseUrl = output("ReviewApiUrl").replace(/\/$/, "");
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
