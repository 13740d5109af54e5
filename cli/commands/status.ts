import { type Command, Option } from "commander";
import { RevisionState } from "../../shared/ledger/items/revision.ts";
import type { Io } from "../io.ts";
import { suggestion } from "../review/gate-options.ts";
import { type ListingOptions, listingCommand, showListing } from "../review/listing.ts";

const EXAMPLES = `
Examples:
  smartrun status
  smartrun status --source lab-results --state waiting
  smartrun status --stack Smartrun --limit 500 --json`;

function whenEmpty(options: ListingOptions): string {
  if (options.source !== undefined || options.state !== undefined) {
    return `No delivery matches. See all with: ${suggestion(["status"], options)}`;
  }
  const place = options.stack === undefined ? "the data folder's drop/" : "the landing bucket";
  return [
    `No deliveries yet. Put a folder with files and their manifest, such as SHA256SUMS, into ${place}.`,
    `For a file that is there without its manifest: ${suggestion(["history", "KEY"], options)}`,
  ].join("\n");
}

export function statusCommand(io: Io): Command {
  return listingCommand("status")
    .description("List recent deliveries and what became of them, newest first")
    .addOption(new Option("--state <state>", "only deliveries in this state").choices(RevisionState.options))
    .addHelpText("after", EXAMPLES)
    .action((options: ListingOptions) => showListing(io, options, whenEmpty(options)));
}
