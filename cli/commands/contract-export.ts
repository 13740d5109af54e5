import { Command, Option } from "commander";
import type { ExportFlags } from "../authoring/run-conversion.ts";
import type { Io } from "../io.ts";

const FORMATS: readonly ExportFlags["format"][] = ["odcs", "table-schema"];

const EXAMPLES = `
Examples:
  smartrun contract export contracts/lab.yaml --format odcs > lab.odcs.yaml
  smartrun contract export contracts/lab.yaml --format table-schema --table results > results.json

What cannot be carried over is listed on stderr.`;

export function contractExportCommand(io: Io): Command {
  return new Command("export")
    .description("Print a contract as ODCS 3.1, or one of its tables as a Table Schema")
    .argument("<file>", "the contract")
    .addOption(new Option("--format <format>", "what to print").choices(FORMATS).makeOptionMandatory())
    .option("--table <name>", "the table to print as a Table Schema, if there are several")
    .option("--json", "print one JSON document")
    .addHelpText("after", EXAMPLES)
    .action(async (file: string, flags: ExportFlags) => {
      const { runExport } = await import("../authoring/run-conversion.ts");
      runExport(file, flags, io);
    });
}
