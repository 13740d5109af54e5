import { CloudFormationClient } from "@aws-sdk/client-cloudformation";
import { SignatureV4 } from "@smithy/signature-v4";
import { ADMIN_ROUTE, VIEWER_ROUTE } from "../../functions/runtime/review-route.ts";
import type { Connection } from "./connection.ts";
import { type StackOutputs, stackOutputs } from "./stack-outputs.ts";

/** Uses the credentials and region that the AWS SDK finds. */
export async function awsConnection(stack: string): Promise<Connection> {
  const client = new CloudFormationClient();
  return signedConnection(client, await stackOutputs(client, stack));
}

export function signedConnection(client: CloudFormationClient, output: StackOutputs): Connection {
  const baseUrl = output("ReviewApiUrl").replace(/\/$/, "");
  const adminUrl = baseUrl.replace(VIEWER_ROUTE, ADMIN_ROUTE);
  const { credentials, region, sha256 } = client.config;
  const signer = new SignatureV4({ service: "execute-api", credentials, region, sha256 });
  return {
    baseUrl,
    adminUrl,
    async headersFor({ protocol, hostname, host, pathname, searchParams }, body) {
      const query = Object.fromEntries(searchParams);
      const method = body === undefined ? "GET" : "POST";
      const signed = await signer.sign({ method, protocol, hostname, path: pathname, query, headers: { host }, body });
      return signed.headers;
    },
    whenUnreachable: `The review API at ${baseUrl} does not answer. Check your network, then try again.`,
    whenRefused({ pathname }) {
      const needed = pathname.includes(ADMIN_ROUTE)
        ? `${adminUrl}/api/contracts/*, which grantPublish gives`
        : `${baseUrl}/api/*`;
      return `The review API refused your AWS identity. It needs execute-api:Invoke on ${needed}.`;
    },
  };
}
