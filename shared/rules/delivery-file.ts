import type { Claim } from "../manifest/claim.ts";
import type { Measurement } from "../measure/measurement.ts";
import type { TableResult } from "../rows/table-result.ts";

/** A payload file. One that is absent or unreadable has only its claim. */
export interface DeliveryFile {
  readonly claim: Claim;
  readonly measurement?: Measurement;
  /** For a file whose rows were checked. */
  readonly table?: () => Promise<TableResult>;
}
