import { hasDigest } from "../rules/judge-file.ts";
import type { Claim } from "./claim.ts";
import { looksLikeDigest } from "./lists/stated-digest.ts";
import { isRoundedSize } from "./sheets/header.ts";

const NUMBER = /^\d[\d,.' _]{0,30}$/;
const SIZE_NAME = /size|bytes|length/i;
const COUNT_NAME = /rows|records|lines|^count$|(row|rec|record|line)[-_ ]?(count|cnt|total)/i;

type Resemblance = "digest" | "size" | "record count";

/** The claim that a field of metadata looks like, if any. */
export function claimResembled(field: string, value: unknown): Resemblance | undefined {
  if (typeof value !== "string" && typeof value !== "number") return undefined;
  const text = String(value);
  if (looksLikeDigest(text)) return "digest";
  if (!NUMBER.test(text) || isRoundedSize({ heading: field })) return undefined;
  if (SIZE_NAME.test(field)) return "size";
  return COUNT_NAME.test(field) ? "record count" : undefined;
}

/** The fields of a file's metadata that look like a claim of a kind that was not read. */
export function unreadClaims(claim: Claim): { field: string; kind: Resemblance }[] {
  return Object.entries(claim.metadata ?? {}).flatMap(([field, value]) => {
    const kind = claimResembled(field, value);
    return kind && !isRead(claim, kind) ? [{ field, kind }] : [];
  });
}

function isRead(claim: Claim, kind: Resemblance): boolean {
  if (kind === "digest") return hasDigest(claim);
  return (kind === "size" ? claim.size : claim.records) !== undefined;
}
