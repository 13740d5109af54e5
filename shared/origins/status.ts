import { STATUS_CODES } from "node:http";
import { OriginError } from "./origin.ts";

/** 404 is here because an export is often announced a little before it is published. */
const RETRYABLE_CLIENT_ERRORS = new Set([404, 408, 425, 429]);

function retryAfterMsOf(header: string | undefined, now: number): number | undefined {
  if (header === undefined) return undefined;
  if (/^\d+$/.test(header)) return Math.min(Number(header) * 1000, Number.MAX_SAFE_INTEGER);
  // An HTTP date begins with a weekday and is in GMT, though its oldest form does not say so.
  if (!/^[A-Z][a-z]{2}/.test(header)) return undefined;
  const time = Date.parse(header.endsWith("GMT") ? header : `${header} GMT`);
  return Number.isNaN(time) ? undefined : Math.max(0, time - now);
}

/** The error for an answer that is neither the file nor a redirect. The origin's own words stay out of it. */
export function statusError(shownUrl: string, status: number, retryAfter: string | undefined): OriginError {
  const message = `${shownUrl} answered ${`${status} ${STATUS_CODES[status] ?? ""}`.trim()}.`;
  if (status < 500 && !RETRYABLE_CLIENT_ERRORS.has(status)) return new OriginError(message, { retryable: false });
  return new OriginError(message, { retryable: true, retryAfterMs: retryAfterMsOf(retryAfter, Date.now()) });
}
