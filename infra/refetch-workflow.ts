import { Duration } from "aws-cdk-lib";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import {
  Choice,
  Condition,
  DefinitionBody,
  Errors,
  JitterType,
  JsonPath,
  StateMachine,
  TaskInput,
  Timeout,
  Wait,
  WaitTime,
} from "aws-cdk-lib/aws-stepfunctions";
import { LambdaInvoke } from "aws-cdk-lib/aws-stepfunctions-tasks";
import { Construct } from "constructs";
import { allow } from "./permissions.ts";
import { sealedRole } from "./role.ts";

const LAMBDA_UNAVAILABLE = [
  "Lambda.TooManyRequestsException",
  "Lambda.ServiceException",
  "Lambda.AWSLambdaException",
  "Lambda.SdkClientException",
  "Lambda.ClientExecutionTimeoutException",
];

const BACK_OFF = {
  interval: Duration.seconds(2),
  backoffRate: 2,
  maxDelay: Duration.minutes(2),
  jitterStrategy: JitterType.FULL,
};

interface RefetchWorkflowProps {
  readonly refetch: IFunction;
  /** The function's time-out. */
  readonly longestRun: Duration;
}

/**
 * Fetch, then wait and fetch again or conclude. The steps bound the rounds, and start anew an execution that died.
 * Keep to JSONPath: the embedded gate runs this very definition, and its interpreter knows no JSONata.
 */
export class RefetchWorkflow extends Construct {
  readonly stateMachine: StateMachine;

  constructor(scope: Construct, id: string, { refetch, longestRun }: RefetchWorkflowProps) {
    super(scope, id);

    // These retries are for faults of ours. An origin's failure is a result, and leads to the Wait state.
    const task = (name: string, payload: Record<string, unknown>) =>
      new LambdaInvoke(this, name, {
        lambdaFunction: refetch,
        payload: TaskInput.fromObject(payload),
        payloadResponseOnly: true,
        taskTimeout: Timeout.duration(longestRun.plus(Duration.minutes(1))),
        retryOnServiceExceptions: false,
      })
        .addRetry({ ...BACK_OFF, errors: LAMBDA_UNAVAILABLE, maxAttempts: 8 })
        .addRetry({ ...BACK_OFF, errors: [Errors.ALL], maxAttempts: 3 });

    const fetch = task("Fetch", { task: "fetch", run: JsonPath.objectAt("$.run") });
    const wait = new Wait(this, "Wait", { time: WaitTime.secondsPath("$.waitSeconds") });
    const conclude = task("Conclude", { task: "conclude", progress: JsonPath.entirePayload });
    const again = new Choice(this, "Again?")
      .when(Condition.stringEquals("$.next", "wait"), wait.next(fetch))
      .otherwise(conclude);

    this.stateMachine = new StateMachine(this, "Refetch", {
      definitionBody: DefinitionBody.fromChainable(fetch.next(again)),
      role: sealedRole(this, "Role", {
        service: "states.amazonaws.com",
        policyName: "refetch-workflow",
        statements: [allow(["lambda:InvokeFunction"], [refetch.functionArn])],
      }),
    });
  }
}
