import type { Digests } from "../digest/algorithms.ts";
import type { Finding, Verdict } from "../rules/finding.ts";

/** A file that a manifest lists. What could not be measured is left out. */
export interface FileReport {
  readonly path: string;
  readonly verdict: Verdict;
  readonly size?: number;
  readonly digests?: Digests;
  readonly records?: number;
}

export interface DeliveryReport {
  /** Null for what lies under no manifest. */
  readonly manifest: string | null;
  readonly verdict: Verdict;
  readonly files: readonly FileReport[];
  readonly findings: readonly Finding[];
}

export interface VerifyReport {
  readonly verdict: Verdict;
  readonly deliveries: readonly DeliveryReport[];
}
