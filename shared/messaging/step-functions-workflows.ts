import { ExecutionAlreadyExists, type SFNClient, StartExecutionCommand } from "@aws-sdk/client-sfn";
import type { WorkflowName, Workflows } from "./workflows.ts";

export function stepFunctionsWorkflows(client: SFNClient, arns: Partial<Record<WorkflowName, string>>): Workflows {
  return {
    async start(workflow, executionName, input) {
      const stateMachineArn = arns[workflow];
      if (stateMachineArn === undefined)
        throw new Error(`This function was given no ARN for the ${workflow} workflow.`);
      try {
        await client.send(
          new StartExecutionCommand({ stateMachineArn, name: executionName, input: JSON.stringify(input) }),
        );
      } catch (error) {
        if (!(error instanceof ExecutionAlreadyExists)) throw error;
      }
    },
  };
}
