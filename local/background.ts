import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Telemetry } from "../shared/telemetry/telemetry.ts";

const PAUSE_AFTER_FAULT_MS = 2000;

/** The work that the embedded gate has going, so that it can be stopped as one. */
export class Background {
  /** Silent about faults once the stop has begun: what it cuts short is taken up again at the next start. */
  readonly telemetry: Telemetry;
  readonly #stopping = new AbortController();
  readonly #running = new Set<Promise<void>>();

  constructor(telemetry: Telemetry) {
    this.telemetry = {
      log: (level, message, fields) => {
        if (level === "info" || !this.stopping.aborted) telemetry.log(level, message, fields);
      },
      count: (metric, value) => telemetry.count(metric, value),
    };
    // Each pause, long poll and execution listens for the stop.
    setMaxListeners(0, this.#stopping.signal);
  }

  get stopping(): AbortSignal {
    return this.#stopping.signal;
  }

  /** Runs `job` once, and reports its failure. */
  run(name: string, job: () => Promise<unknown>): void {
    if (this.stopping.aborted) return;
    const running = this.#succeeds(name, job).then(() => void this.#running.delete(running));
    this.#running.add(running);
  }

  /** Runs `job` again and again, whether or not it fails, with a pause after each run. */
  repeat(name: string, pauseMs: number, job: () => Promise<unknown>): void {
    this.run(name, async () => {
      while (!this.stopping.aborted) {
        const waitMs = (await this.#succeeds(name, job)) ? pauseMs : PAUSE_AFTER_FAULT_MS;
        if (waitMs > 0) await sleep(waitMs, undefined, { signal: this.stopping });
      }
    });
  }

  /** Begins nothing more, and waits for what is under way, but no longer than `graceMs`. */
  async stop(graceMs: number): Promise<void> {
    this.#stopping.abort();
    await Promise.race([Promise.all(this.#running), sleep(graceMs, undefined, { ref: false })]);
  }

  async #succeeds(name: string, job: () => Promise<unknown>): Promise<boolean> {
    try {
      await job();
      return true;
    } catch (error) {
      this.telemetry.log("error", `${name} failed`, { error: String(error) });
      return false;
    }
  }
}
