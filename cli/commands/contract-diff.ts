import { Command } from "commander";
import type { Io } from "../io.ts";

const EXAMPLES = `
Examples:
  smartrun contract diff old/lab.yaml contracts/lab.yaml

Exit status: 0 no change or only safe ones, 1 a breaking change, 2 a contract is not valid.`;

export function contractDiffCommand(io: Io): Command {
  return new Command("diff")
    .description("Tell the safe changes to a contract from the breaking ones")
    .argument("<old>", "the contract as it was")
    .argument("<new>", "the contract as it is to be")
    .option("--json", "print one JSON document")
    .addHelpText("after", EXAMPLES)
    .action(async (before: string, after: string, { json = false }: { json?: boolean }) => {
      const { runDiff } = await import("../authoring/run-diff.ts");
      runDiff(before, after, json, io);
    });
}
