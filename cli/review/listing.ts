import { InvalidArgumentError, Option } from "commander";
import type { RevisionState } from "../../shared/ledger/items/revision.ts";
import { DEFAULT_ROWS, DeliveryList, type DeliveryRow, MAX_ROWS } from "../../shared/review/responses.ts";
import type { Io } from "../io.ts";
import { ask } from "./ask.ts";
import { deliveryTable } from "./delivery-text.ts";
import { connectionTo, type GateOptions, gateCommand, suggestion } from "./gate-options.ts";

export interface ListingOptions extends GateOptions {
  readonly source?: string;
  readonly state?: RevisionState;
  readonly limit: number;
}

export function parseLimit(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1 to 999999999.");
  return Number(text);
}

/** A command that lists deliveries. */
export function listingCommand(name: string) {
  return gateCommand(name)
    .option("--source <name>", "only this source's deliveries")
    .addOption(new Option("--limit <count>", "the most rows to show").argParser(parseLimit).default(DEFAULT_ROWS));
}

async function fetchRows(options: ListingOptions): Promise<{ deliveries: DeliveryRow[]; more: boolean }> {
  const connection = await connectionTo(options);
  const { source, state } = options;
  const deliveries: DeliveryRow[] = [];
  let cursor: string | undefined;
  do {
    const limit = Math.min(options.limit - deliveries.length, MAX_ROWS);
    const page = await ask(connection, DeliveryList, "/deliveries", { source, state, limit, cursor });
    deliveries.push(...page.deliveries);
    cursor = page.next;
  } while (cursor !== undefined && deliveries.length < options.limit);
  return { deliveries, more: cursor !== undefined };
}

export async function showListing(io: Io, options: ListingOptions, whenEmpty: string): Promise<void> {
  const { deliveries, more } = await fetchRows(options);
  if (options.json) return io.json({ deliveries, more });
  if (deliveries.length === 0) return io.out(whenEmpty);

  io.out(deliveryTable(deliveries, io.colors).join("\n"));
  if (more) io.err(`\nThese are the newest ${deliveries.length}. Raise --limit to see more.`);
  const held = deliveries.find(({ state }) => state === "quarantined");
  if (held) io.err(`\nSee why: ${suggestion(["quarantine", "show", held.id], options)}`);
}
