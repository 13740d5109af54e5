import { Command } from "commander";
import type { CheckFlags } from "../authoring/run-check.ts";
import type { Io } from "../io.ts";

const EXAMPLES = `
Examples:
  smartrun contract check contracts/lab.yaml
  smartrun contract check contracts
  smartrun contract check --json-schema > contracts.schema.json

Exit status: 0 all are valid, 2 one is not.`;

export function contractCheckCommand(io: Io): Command {
  return new Command("check")
    .description("Check contracts, each alone and against each other")
    .argument("[file...]", "contracts, or folders of them")
    .option("--allow-loopback", "accept http://127.0.0.1 origins, as the embedded gate does")
    .option("--json-schema", "print the JSON Schema of a contract, for editors")
    .option("--json", "print one JSON document")
    .addHelpText("after", EXAMPLES)
    .action(async (paths: string[], flags: CheckFlags) => {
      const { runCheck } = await import("../authoring/run-check.ts");
      runCheck(paths, flags, io);
    });
}
