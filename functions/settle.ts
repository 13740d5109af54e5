import { SettleRequest } from "../events/settle-request.ts";
import { settle } from "../shared/pipeline/settle.ts";
import { onLambda } from "./runtime/lambda.ts";
import { type QueueHandler, queueHandler } from "./runtime/queue-handler.ts";
import type { Runtime } from "./runtime/runtime.ts";

export function settleHandler(runtime: Runtime): QueueHandler {
  return queueHandler(runtime, {
    queue: "settle",
    concurrency: 3,
    work: (gate, body) => settle(gate, SettleRequest.parse(JSON.parse(body)).delivery),
  });
}

export const handler = onLambda(settleHandler);
