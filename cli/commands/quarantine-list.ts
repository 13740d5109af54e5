import type { Command } from "commander";
import type { Io } from "../io.ts";
import { suggestion } from "../review/gate-options.ts";
import { type ListingOptions, listingCommand, showListing } from "../review/listing.ts";
import { printable } from "../terminal-text.ts";

const EXAMPLES = `
Examples:
  smartrun quarantine list
  smartrun quarantine list --stack Smartrun --source lab-results --json`;

function whenEmpty(options: ListingOptions): string {
  const nothing = options.source === undefined ? "Nothing" : `Nothing from ${printable(options.source)}`;
  return `${nothing} is quarantined. For deliveries that are waiting or being re-fetched: ${suggestion(["status"], options)}`;
}

export function quarantineListCommand(io: Io): Command {
  return listingCommand("list")
    .description("List quarantined deliveries, newest first")
    .addHelpText("after", EXAMPLES)
    .action((options: ListingOptions) => showListing(io, { ...options, state: "quarantined" }, whenEmpty(options)));
}
