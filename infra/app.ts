import { App, Stack } from "aws-cdk-lib";
import { Smartrun } from "./smartrun.ts";

const stack = new Stack(new App(), "Smartrun", { description: "Integrity checkpoints for data that lands in S3" });
new Smartrun(stack, "Gate", { contractsDirectory: "contracts", alarmEmail: stack.node.tryGetContext("alarmEmail") });
