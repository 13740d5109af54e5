/** Each overwrite starts the wait again, but a feed that is always overwritten in time must still get its verdict. */
const MAX_WAITS = 3;

interface Arrival {
  readonly arrivedAt: number;
  readonly unjudgedSince?: number;
}

/** The time from which an arrival's wait runs. */
export function waitStartOf({ arrivedAt, unjudgedSince }: Arrival, waitMs: number): number {
  return Math.min(arrivedAt, (unjudgedSince ?? arrivedAt) + (MAX_WAITS - 1) * waitMs);
}
