import { NO_SIGNS } from "../ledger/items/signs.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { fileHistory } from "./file-history.ts";
import type { ReviewServices } from "./queries.ts";
import type { CanaryProgress, SweepHealth } from "./responses.ts";

export async function sweepHealth(ledger: Ledger, now: number): Promise<SweepHealth> {
  const last = await ledger.lastSweep.get("landing");
  return { quietMs: last ? Math.max(0, now - last.endedAt) : null };
}

export async function canaryProgress(services: ReviewServices, key: string): Promise<CanaryProgress> {
  // The signs are read last, so that they are no older than the fates.
  const history = await fileHistory(services, key);
  const signs = await services.ledger.canarySigns.get(key);
  return { ...(signs ?? NO_SIGNS), versions: history?.versions ?? [] };
}
