import { Command } from "commander";
import type { Io } from "../io.ts";
import { contractCheckCommand } from "./contract-check.ts";

const EXAMPLES = `
Examples:
  smartrun contract suggest ./delivery > contracts/lab.yaml
  smartrun contract check contracts/*.yaml
  smartrun contract diff old.yaml contracts/lab.yaml`;

export function contractCommand(io: Io): Command {
  return new Command("contract")
    .description("Write, check, compare and convert contracts")
    .addCommand(contractCheckCommand(io))
    .addHelpText("after", EXAMPLES);
}
