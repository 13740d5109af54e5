import { type Context, Hono } from "hono";
import { handle, type LambdaEvent } from "hono/aws-lambda";
import { z } from "zod";
import { reviewApi } from "../shared/review/api.ts";
import { onLambda } from "./runtime/lambda.ts";
import { VIEWER_ROUTE } from "./runtime/review-route.ts";
import type { Runtime } from "./runtime/runtime.ts";

type Identify = (context: Context) => { name: string } | undefined;

export function reviewApp(runtime: Runtime, identify: Identify) {
  return reviewApi(runtime.services, identify);
}

/** API Gateway writes this once it has checked the request's signature; no caller can. */
const SignedRequest = z.object({
  requestContext: z.object({ authorizer: z.object({ iam: z.object({ userArn: z.string() }) }) }),
});

const iamCaller: Identify = (context) => {
  const signed = SignedRequest.safeParse(context.env);
  return signed.success ? { name: signed.data.requestContext.authorizer.iam.userArn } : undefined;
};

export const handler = onLambda((runtime) => {
  const respond = handle(new Hono().mount(VIEWER_ROUTE, reviewApp(runtime, iamCaller).fetch));
  return (event: LambdaEvent) => respond(event);
});
