import { folderOf } from "../shared/manifest/paths.ts";
import type { LogFields } from "../shared/telemetry/telemetry.ts";

/** Long enough for a manifest that was dropped with its files to be read. */
const PATIENCE_MS = 5000;
/** A wait as short as this explains itself, by its verdict. */
const SHORT_WAIT_MS = 3 * PATIENCE_MS;

interface Wait {
  readonly source: LogFields[string];
  readonly endsAt: number;
  readonly timer: NodeJS.Timeout;
}

/** Says once of each folder that its files wait for a manifest, unless a delivery speaks for it first. */
export class UnlistedFolders {
  readonly #waits = new Map<string, Wait>();
  readonly #tell: (folder: string, summary: string) => void;

  constructor(tell: (folder: string, summary: string) => void) {
    this.#tell = tell;
  }

  noteFile({ source, folder, until }: LogFields): void {
    if (typeof folder !== "string" || typeof until !== "string") return;
    const [now, endsAt] = [Date.now(), Date.parse(until)];
    const isKnown = now < (this.#waits.get(folder)?.endsAt ?? 0);
    if (isKnown || endsAt - now < SHORT_WAIT_MS) return;
    const summary = `No manifest lists the files here yet. Unless one comes, such as SHA256SUMS, they go to quarantine ${when(endsAt, now)}.`;
    const timer = setTimeout(() => this.#tell(folder, summary), PATIENCE_MS).unref();
    this.#waits.set(folder, { source, endsAt, timer });
  }

  noteDelivery({ source, manifest, folder = folderOf(String(manifest)) }: LogFields): void {
    for (const [waiting, wait] of this.#waits) {
      // A manifest can list files in deeper folders too.
      const isSpokenFor = typeof manifest === "string" ? waiting.startsWith(String(folder)) : waiting === folder;
      if (!isSpokenFor || wait.source !== source) continue;
      clearTimeout(wait.timer);
      this.#waits.delete(waiting);
    }
  }
}

/** By this machine's clock, as the narration's other times are. */
function when(time: number, now: number): string {
  const [day, today] = [new Date(time).toDateString(), new Date(now).toDateString()];
  return `at ${new Date(time).toTimeString().slice(0, 5)}${day === today ? "" : ` on ${day}`}`;
}
