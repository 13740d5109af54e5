import type { Contract } from "../../contract/contract.ts";
import type { Attempts } from "../../ledger/items/refetch-items.ts";
import type { Claim } from "../../manifest/claim.ts";
import { planForClaim } from "../../measure/measurement.ts";
import { createPass } from "../../measure/pass.ts";
import { OriginError } from "../../origins/origin.ts";
import { digestsMatch, judgeFile } from "../../rules/judge-file.ts";
import { ConditionFailedError } from "../../storage/object-store.ts";
import { type Gate, isoTime } from "../gate.ts";
import type { Pin } from "../settle/pin.ts";

const MAX_BACKOFF_MS = 3_600_000;
/** An origin that asks for a longer pause is left to a person. */
const MAX_RETRY_AFTER_MS = 86_400_000;

export type Policy = NonNullable<Contract["refetch"]>;

export type Outcome =
  | { readonly kind: "replaced" }
  /** The damaged object is no longer there to replace: the producer has acted. */
  | { readonly kind: "overtaken" }
  | { readonly kind: "wrong-content"; readonly detail: string; readonly received: string }
  | { readonly kind: "failed"; readonly error: OriginError };

class WrongContentError extends Error {
  readonly received: string;

  constructor(message: string, received: string) {
    super(message);
    this.received = received;
  }
}

/** One request. The upload is completed only if the claim holds, and only over the object that failed. */
export async function attempt(gate: Gate, pin: Pin, url: string, policy: Policy): Promise<Outcome> {
  const body = gate.origins.fetch({ url, origins: policy.origins, timeoutMs: policy.timeoutMs });
  const condition = pin.file ? { etag: pin.file.etag } : ({ absent: true } as const);
  try {
    await gate.store.put({ bucket: gate.buckets.landing, key: pin.key }, checked(body, pin.claim, policy), {
      condition,
    });
    return { kind: "replaced" };
  } catch (error) {
    if (error instanceof ConditionFailedError) return { kind: "overtaken" };
    if (error instanceof WrongContentError)
      return { kind: "wrong-content", detail: error.message, received: error.received };
    if (error instanceof OriginError) return { kind: "failed", error };
    throw error;
  }
}

/** Passes the bytes on, and throws in place of ending if they are not what the manifest claims. */
async function* checked(body: AsyncIterable<Uint8Array>, claim: Claim, policy: Policy): AsyncIterable<Uint8Array> {
  const maxBytes = claim.size ?? policy.maxBytes;
  const pass = await createPass(planForClaim(claim), claim.size);
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > maxBytes) {
      const limit = claim.size === undefined ? "refetch.maxSize allows" : "the manifest lists";
      throw new WrongContentError(`the origin sent more than the ${maxBytes} bytes that ${limit}`, "too long");
    }
    await pass.update(chunk);
    yield chunk;
  }
  const measurement = await pass.finish();
  // Bytes with the claimed digest are the producer's file, even where its other claims are wrong.
  if (digestsMatch(claim, measurement)) return;
  const broken = judgeFile(claim, { kind: "measured", measurement }).find(({ action }) => action === "quarantine");
  if (broken) throw new WrongContentError(`the origin's copy fails too (${broken.code})`, measurement.digests.sha256);
}

/** Adds an attempt to a file's history, and decides whether and when there is another. */
export function afterAttempt(
  gate: Gate,
  before: Attempts,
  outcome: Exclude<Outcome, { kind: "overtaken" }>,
  policy: Policy,
): Attempts {
  const now = gate.now();
  const error = outcome.kind === "failed" ? outcome.error : undefined;
  const wrong = outcome.kind === "wrong-content" ? outcome : undefined;
  const detail = (error?.message ?? wrong?.detail ?? "the claim holds").replace(/\.$/, "");
  const attempts = [...before.attempts, { at: isoTime(now), outcome: outcome.kind, detail, received: wrong?.received }];

  // Half of the pause is fixed, so that the attempts of many files spread out without any coming at once.
  const backoffMs = Math.min(policy.backoffMs * 2 ** (attempts.length - 1), Math.max(MAX_BACKOFF_MS, policy.backoffMs));
  const pauseMs = Math.max((backoffMs * (1 + gate.random())) / 2, error?.retryAfterMs ?? 0);

  let gaveUp: string | undefined;
  if (wrong && before.attempts.some(({ received }) => received === wrong.received)) {
    gaveUp = `the origin sent the same wrong content twice, so the origin or the manifest is wrong`;
  } else if (error && !error.retryable) gaveUp = detail;
  else if ((error?.retryAfterMs ?? 0) > MAX_RETRY_AFTER_MS) gaveUp = "the origin asks for a pause of more than a day";
  else if (attempts.length >= policy.attempts) {
    const last = outcome.kind === "replaced" ? "the file was replaced, and then damaged again" : detail;
    gaveUp = `attempt ${attempts.length} of ${policy.attempts} was the last: ${last}`;
  }
  return { path: before.path, attempts, notBefore: Math.ceil(now + pauseMs), gaveUp };
}
