import { Command } from "commander";
import type { Io } from "../io.ts";
import { quarantineListCommand } from "./quarantine-list.ts";
import { quarantineShowCommand } from "./quarantine-show.ts";

const EXAMPLES = `
Examples:
  smartrun quarantine list
  smartrun quarantine show 3f9a1c0b7d2e4f6a8b5c-1`;

export function quarantineCommand(io: Io): Command {
  return new Command("quarantine")
    .description("Look into the deliveries that failed")
    .addCommand(quarantineListCommand(io))
    .addCommand(quarantineShowCommand(io))
    .addHelpText("after", EXAMPLES);
}
