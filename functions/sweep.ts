import { sweep } from "../shared/pipeline/sweep.ts";
import { type Handler, onLambda } from "./runtime/lambda.ts";
import type { Runtime } from "./runtime/runtime.ts";

export function sweepHandler(runtime: Runtime): Handler<unknown, { lapEnded: boolean }> {
  return (_tick, invocation) => sweep(runtime.gate(invocation));
}

export const handler = onLambda(sweepHandler);
