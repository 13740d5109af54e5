import type { Digests } from "../digest/algorithms.ts";
import type { Claim } from "../manifest/claim.ts";
import type { Measurement } from "../measure/measurement.ts";
import type { Finding } from "../rules/finding.ts";

export { claimIndex } from "./claim-index.ts";

export interface Evidence {
  readonly claim: Claim;
  readonly measurement: Measurement;
  readonly read?: () => AsyncIterable<Uint8Array>;
  claimedBy(digests: Digests): Promise<string | undefined>;
  readonly earlierSha256?: readonly string[];
}

export async function diagnose(findings: readonly Finding[], { claim, measurement }: Evidence): Promise<Finding[]> {
  const isShort = measurement.size < (claim.size ?? 0);
  return findings.map((finding) =>
    isShort && finding.code === "size-mismatch" ? { ...finding, diagnosis: "truncated" } : finding,
  );
}

export function isWorthRefetching(findings: readonly Finding[]): boolean {
  return findings.some(({ code }) => ["digest-mismatch", "size-mismatch", "file-missing"].includes(code));
}
