import { Buffer } from "node:buffer";
import type { Receipt, Report } from "../../../events/documents.ts";
import type { Judgement } from "../../ledger/items/phase.ts";
import type { ManifestVersion } from "../../ledger/items/record.ts";
import type { ObjectName } from "../../storage/object-store.ts";
import { type Gate, isoTime } from "../gate.ts";
import type { HeldDelivery } from "./held-delivery.ts";

/** What a receipt and a report both begin with. */
export function judgedPart({ revision, progress }: HeldDelivery, { contractVersion, at, record }: Judgement) {
  const source = progress.source.name;
  return { format: 1, delivery: revision, source, contractVersion, judgedAt: isoTime(at), record } as const;
}

export function manifestPart({ key, version, sha256, format }: ManifestVersion): ManifestVersion {
  return { key, version, sha256, format };
}

export function putDocument(gate: Gate, name: ObjectName, document: Receipt | Report): Promise<string> {
  const body = Buffer.from(`${JSON.stringify(document, null, 2)}\n`);
  return gate.store.put(name, body, { contentType: "application/json" });
}
