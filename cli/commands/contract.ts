import { Command } from "commander";
import type { Io } from "../io.ts";
import { contractCheckCommand } from "./contract-check.ts";
import { contractDiffCommand } from "./contract-diff.ts";
import { contractExportCommand } from "./contract-export.ts";
import { contractHistoryCommand } from "./contract-history.ts";
import { contractImportCommand } from "./contract-import.ts";
import { contractPublishCommand } from "./contract-publish.ts";
import { contractReplayCommand } from "./contract-replay.ts";
import { contractSchemasCommand } from "./contract-schemas.ts";
import { contractSuggestCommand } from "./contract-suggest.ts";

const EXAMPLES = `
Examples:
  smartrun contract suggest ./delivery > contracts/lab.yaml
  smartrun contract check contracts/*.yaml
  smartrun contract diff old.yaml contracts/lab.yaml`;

export function contractCommand(io: Io): Command {
  return new Command("contract")
    .description("Write, check, compare, convert and publish contracts")
    .addCommand(contractCheckCommand(io))
    .addCommand(contractSuggestCommand(io))
    .addCommand(contractDiffCommand(io))
    .addCommand(contractImportCommand(io))
    .addCommand(contractExportCommand(io))
    .addCommand(contractPublishCommand(io))
    .addCommand(contractHistoryCommand(io))
    .addCommand(contractReplayCommand(io))
    .addCommand(contractSchemasCommand(io))
    .addHelpText("after", EXAMPLES);
}
