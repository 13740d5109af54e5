import picocolors from "picocolors";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { narration } from "../../local/narration.ts";

let lines;
let log;
beforeEach(() => {
  vi.useFakeTimers({ now: new Date(2026, 2, 1, 6) });
  lines = [];
  ({ log } = narration((line) => lines.push(line.slice(10)), picocolors.createColors(false)));
});
afterEach(() => vi.useRealTimers());

const unlisted = (folder, name, waitMs = 3_600_000) =>
  log("debug", "file unlisted", {
    source: "lab",
    key: folder + name,
    folder,
    until: new Date(Date.now() + waitMs).toISOString(),
  });

describe("the narration of files with no manifest", () => {
  it("has one line a folder, a little later, that says when the wait ends", () => {
    unlisted("lab/a/", "1.csv");
    unlisted("lab/a/", "2.csv");
    expect(lines).toEqual([]);
    vi.runAllTimers();
    unlisted("lab/a/", "3.csv");
    vi.runAllTimers();
    expect(lines).toEqual([expect.stringMatching(/^waiting +lab\/a\/ {2}No manifest lists .* at 07:00\.$/)]);
  });

  it("leaves a folder to the delivery that has spoken for it", () => {
    for (const folder of ["lab/a/sub/", "lab/b/", "lab/c/"]) unlisted(folder, "1.csv");
    log("info", "delivery released", { source: "lab", manifest: "lab/a/MD5SUMS", folder: "lab/a/", summary: "Done." });
    log("info", "manifest ignored", { source: "lab", manifest: "lab/b/MD5SUMS", summary: "Sent again." });
    vi.runAllTimers();
    expect(lines).toEqual([
      "released     lab/a/MD5SUMS  Done.",
      "ignored      lab/b/MD5SUMS  Sent again.",
      expect.stringContaining("lab/c/"),
    ]);
  });

  it("says nothing of a wait that is about to end", () => {
    unlisted("lab/", "1.csv", 5000);
    vi.runAllTimers();
    expect(lines).toEqual([]);
  });
});
