import type { Command } from "commander";
import type { Io } from "../io.ts";
import type { SendFlags } from "../produce/run-send.ts";
import { gateCommand } from "../review/gate-options.ts";

const EXAMPLES = `
Examples:
  smartrun send ./export --to lab/2026-03-01
  smartrun send ./export --to lab/2026-03-01 --stack Smartrun
  smartrun send ./export --to s3://landing/lab/2026-03-01

A folder with no manifest gets a manifest.json. Exit status: 0 sent, 1 the folder failed its check, 2 not sent.`;

export function sendCommand(io: Io): Command {
  return gateCommand("send")
    .description("Check a folder, then upload it, with its manifest last")
    .argument("<dir>", "the folder")
    .requiredOption("--to <folder>", "SOURCE/FOLDER in the gate's landing bucket, or an s3:// URL")
    .option("--contract <file>", "the source's contract")
    .option("--listed-only", "leave behind the files that no manifest lists")
    .addHelpText("after", EXAMPLES)
    .action(async (folder: string, flags: SendFlags) => {
      const { runSend } = await import("../produce/run-send.ts");
      await runSend(folder, flags, io);
    });
}
