const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** Longer than a stop takes. A download that never ends, say, could otherwise keep the process alive. */
const LAST_CHANCE_MS = 15_000;

/**
 * Resolves when the process is asked to stop. Later signals change nothing: under `npm start`, one Ctrl+C arrives
 * twice, from the terminal and from npm.
 */
export function stopSignal(): Promise<void> {
  return new Promise<void>((resolve) => {
    for (const signal of SIGNALS) process.on(signal, () => resolve());
  }).then(() => void setTimeout(() => process.exit(), LAST_CHANCE_MS).unref());
}
