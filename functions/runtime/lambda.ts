import { readFileSync } from "node:fs";
import { SFNClient } from "@aws-sdk/client-sfn";
import { loadSources } from "../../shared/contract/sources.ts";
import { stepFunctionsWorkflows } from "../../shared/messaging/step-functions-workflows.ts";
import { DEFAULT_TUNING } from "../../shared/pipeline/gate.ts";
import { powertoolsTelemetry } from "../../shared/telemetry/powertools-telemetry.ts";
import { CALL_LIMITS } from "./clients.ts";
import { parseEnvironment } from "./environment.ts";
import { createRuntime, type Invocation, type Runtime } from "./runtime.ts";
import { SHIPPED_CONTRACTS_FILE, ShippedContracts } from "./shipped-contracts.ts";

export type Handler<Event, Result> = (event: Event, invocation: Invocation) => Promise<Result>;

/** The handler that Lambda calls. It connects on first use, so that the embedded gate can import the same file. */
export function onLambda<Event, Result>(create: (runtime: Runtime) => Handler<Event, Result>): Handler<Event, Result> {
  let handler: Handler<Event, Result> | undefined;
  return async (event, invocation) => {
    handler ??= create(lambdaRuntime());
    return handler(event, invocation);
  };
}

function lambdaRuntime(): Runtime {
  const environment = parseEnvironment(process.env);
  const contracts = readFileSync(new URL(SHIPPED_CONTRACTS_FILE, import.meta.url), "utf8");
  return createRuntime(environment, {
    connections: { s3: {}, dynamodb: {}, sqs: {} },
    workflows: stepFunctionsWorkflows(new SFNClient(CALL_LIMITS), { refetch: environment.REFETCH_WORKFLOW_ARN }),
    sources: loadSources(ShippedContracts.parse(JSON.parse(contracts)), { allowLoopback: false }),
    telemetry: powertoolsTelemetry(),
    tuning: DEFAULT_TUNING,
    allowLoopbackOrigins: false,
    restartedAt: 0,
    retrySeconds: { first: 20, longest: 600 },
  });
}
