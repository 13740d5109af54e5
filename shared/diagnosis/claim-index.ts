import { algorithmsOf, type Digests } from "../digest/algorithms.ts";
import type { Claim } from "../manifest/claim.ts";

type Listed = Pick<Claim, "path" | "digests">;

/** Gives an evidence's `claimedBy`. The index is built at the first question, which a healthy delivery never asks. */
export function claimIndex(claims: Iterable<Listed>): (digests: Digests) => Promise<string | undefined> {
  let byDigest: Map<string, Listed> | undefined;
  return async (digests) => {
    byDigest ??= new Map([...claims].flatMap((claim) => keysOf(claim.digests).map((key) => [key, claim] as const)));
    const agrees = (claim: Listed) =>
      algorithmsOf(digests).every((name) => (claim.digests[name] ?? digests[name]) === digests[name]);
    return keysOf(digests)
      .map((key) => byDigest?.get(key))
      .find((claim) => claim && agrees(claim))?.path;
  };
}

function keysOf(digests: Digests): string[] {
  return algorithmsOf(digests).map((algorithm) => `${algorithm}:${digests[algorithm]}`);
}
