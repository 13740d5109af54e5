import { z } from "zod";
import { RefetchProgress, RefetchRun } from "../events/refetch.ts";
import { endRefetch, refetchRound } from "../shared/pipeline/refetch/refetch.ts";
import { type Handler, onLambda } from "./runtime/lambda.ts";
import type { Runtime } from "./runtime/runtime.ts";

/** What the Task states of infra/refetch-workflow.ts send. */
const Task = z.discriminatedUnion("task", [
  z.object({ task: z.literal("fetch"), run: RefetchRun }),
  z.object({ task: z.literal("conclude"), progress: RefetchProgress }),
]);

export function refetchHandler(runtime: Runtime): Handler<unknown, RefetchProgress> {
  return async (event, invocation) => {
    const input = Task.parse(event);
    const gate = await runtime.gate(invocation);
    switch (input.task) {
      case "fetch":
        return refetchRound(gate, input.run);
      case "conclude":
        await endRefetch(gate, input.progress);
        return input.progress;
    }
  };
}

export const handler = onLambda(refetchHandler);
