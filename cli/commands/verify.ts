import { Command } from "commander";
import type { Io } from "../io.ts";
import type { VerifyFlags } from "../verify/run-verify.ts";

const EXAMPLES = `
Examples:
  smartrun verify ./delivery
  smartrun verify ./delivery --manifest hashes.txt
  smartrun verify ./delivery --contract contracts/lab.yaml --json

Exit status: 0 passed (perhaps with warnings), 1 the data failed, 2 no verdict.`;

export function verifyCommand(io: Io): Command {
  return new Command("verify")
    .description("Check a folder against its manifests, with no gate running")
    .argument("<path>", "the folder, which stands for the source's prefix")
    .option("--contract <file>", "the source's contract")
    .option("--manifest <file>", "use this manifest alone, whatever its name")
    .option("--json", "print the whole report as JSON")
    .addHelpText("after", EXAMPLES)
    .action(async (path: string, flags: VerifyFlags) => {
      // Loaded here, so that other commands start without the engine.
      const { runVerify } = await import("../verify/run-verify.ts");
      await runVerify(path, flags, io);
    });
}
