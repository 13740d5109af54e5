import type { Command } from "commander";
import type { SuggestFlags } from "../authoring/run-suggest.ts";
import type { Io } from "../io.ts";
import { gateCommand } from "../review/gate-options.ts";

const EXAMPLES = `
Examples:
  smartrun contract suggest ./delivery --source lab > contracts/lab.yaml
  smartrun contract suggest --source lab --stack Smartrun`;

export function contractSuggestCommand(io: Io): Command {
  return gateCommand("suggest")
    .description("Print a contract that a folder, or a source's latest releases, would pass")
    .argument("[path]", "a folder, which stands for the source's prefix, or one file")
    .option("--source <name>", "the source's name; with no path, learn from its latest releases")
    .option("--no-values", "quote no cell value in comments")
    .addHelpText("after", EXAMPLES)
    .action(async (path: string | undefined, flags: SuggestFlags) => {
      const { runSuggest } = await import("../authoring/run-suggest.ts");
      await runSuggest(path, flags, io);
    });
}
