import { InvokeCommand, type LambdaClient } from "@aws-sdk/client-lambda";
import { ADMIN_ROUTE, VIEWER_ROUTE } from "../../functions/runtime/review-route.ts";
import type { Target } from "../e2e/target.ts";

export async function invoke(lambda: LambdaClient, FunctionName: string, event: unknown) {
  const { Payload, FunctionError } = await lambda.send(
    new InvokeCommand({ FunctionName, Payload: JSON.stringify(event) }),
  );
  const payload = Payload.transformToString();
  if (FunctionError) throw new Error(`${FunctionName} failed: ${payload}`);
  return JSON.parse(payload);
}

/** For a target with no HTTP API: gives the review function the event that API Gateway would. */
export function askByInvoking(lambda: LambdaClient, reviewFunction: string): Target["ask"] {
  return async (path, request) => {
    const [method, route] = request ? ["POST", ADMIN_ROUTE] : ["GET", VIEWER_ROUTE];
    const { host, pathname, search } = new URL(`https://api.example.org${route}${path}`);
    const { statusCode, body } = await invoke(lambda, reviewFunction, {
      version: "2.0",
      rawPath: pathname,
      rawQueryString: search.slice(1),
      headers: { host, "content-type": "application/json" },
      body: JSON.stringify(request),
      requestContext: {
        routeKey: `${method} ${route}/{proxy+}`,
        domainName: host,
        http: { method },
        authorizer: { iam: { userArn: "arn:aws:iam::111122223333:user/tester" } },
      },
    });
    return new Response(body, { status: statusCode });
  };
}
