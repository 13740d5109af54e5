import type { Digests } from "../digest/algorithms.ts";
import type { Correction } from "../rules/correction.ts";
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
  /** What the manifest lists as payload. */
  readonly files: readonly FileReport[];
  /** For a manifest of several files: those files, and a bag's other tag files. */
  readonly controlFiles?: readonly FileReport[];
  readonly findings: readonly Finding[];
  /** What the contract changed in the metadata before it was judged. */
  readonly corrections?: readonly Correction[];
}

export interface VerifyReport {
  readonly verdict: Verdict;
  readonly deliveries: readonly DeliveryReport[];
}
