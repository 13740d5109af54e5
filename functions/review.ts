import { type Context, Hono } from "hono";
import { handle, type LambdaEvent } from "hono/aws-lambda";
import { z } from "zod";
import { reviewApi } from "../shared/review/api.ts";
import type { Identity } from "../shared/review/requests.ts";
import { onLambda } from "./runtime/lambda.ts";
import { ADMIN_ROUTE, VIEWER_ROUTE } from "./runtime/review-route.ts";
import type { Runtime } from "./runtime/runtime.ts";

type Identify = (context: Context) => Identity | undefined;

export function reviewApp(runtime: Runtime, identify: Identify) {
  return reviewApi(runtime.services, identify);
}

/** API Gateway writes these once it has checked the request's signature; no caller can. */
const SignedRequest = z.object({
  requestContext: z.object({ routeKey: z.string(), authorizer: z.object({ iam: z.object({ userArn: z.string() }) }) }),
});

const iamCaller: Identify = (context) => {
  const signed = SignedRequest.safeParse(context.env);
  if (!signed.success) return undefined;
  // The role comes from the route that IAM allowed, since the path is the caller's to spell.
  const { routeKey, authorizer } = signed.data.requestContext;
  return { name: authorizer.iam.userArn, role: routeKey === `POST ${ADMIN_ROUTE}/{proxy+}` ? "admin" : "viewer" };
};

export const handler = onLambda((runtime) => {
  const api = reviewApp(runtime, iamCaller);
  const respond = handle(new Hono().mount(VIEWER_ROUTE, api.fetch).mount(ADMIN_ROUTE, api.fetch));
  return (event: LambdaEvent) => respond(event);
});
