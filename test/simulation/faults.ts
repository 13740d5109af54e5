import type { Chance } from "./chance.ts";
import type { Timeline } from "./timeline.ts";

/** The most that each fault's probability can be. A seed turns about half of them off, which finds more than all at once. */
const CEILINGS = {
  "event lost": 0.5,
  "event duplicated": 0.4,
  "event delayed and reordered": 0.5,
  "call throttled": 0.04,
  "call slow": 0.1,
  "call took effect, then timed out": 0.05,
  "call took effect twice": 0.1,
  "write landed late": 0.05,
  "write landed after its lease": 0.01,
  "body cut short": 0.2,
  "index stale": 0.6,
  "crash between calls": 0.03,
  "invocation short of time": 0.6,
  "clock skewed": 0.8,
  "workflow died": 0.3,
  "whole gate restarted": 0.004,
  "one key fails for hours": 0.3,
};
export type Fault = keyof typeof CEILINGS;

export class Faults {
  /** Faults come in storms. In the calm after each, everything must settle. */
  storming = false;
  /** How many have struck. */
  struck = 0;
  /** Whether this seed has any. */
  readonly any: boolean;
  readonly #rates: Record<string, number>;
  readonly #chance: Chance;
  readonly #timeline: Timeline;

  constructor(chance: Chance, timeline: Timeline) {
    this.#chance = chance;
    this.#timeline = timeline;
    this.any = chance.happens(0.95);
    const rate = (ceiling) => (this.any && chance.happens(0.5) ? ceiling * chance.next() : 0);
    this.#rates = Object.fromEntries(Object.entries(CEILINGS).map(([fault, ceiling]) => [fault, rate(ceiling)]));
  }

  strikes(fault: Fault, weight = 1) {
    if (!this.storming || !this.#chance.happens(this.#rates[fault] * weight)) return false;
    this.struck++;
    this.#timeline.count(`fault: ${fault}`);
    return true;
  }
}

/** Any other error that leaves a step is a bug. */
export class InjectedError extends Error {}
