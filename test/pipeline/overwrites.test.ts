import { describe, expect, it } from "vitest";
import { HOUR, MemoryGate, MINUTE, sums } from "./memory-gate.ts";

const file = (body) => ({ "export.csv": body });
const sidecar = (body) => ({ "export.csv.sha256": sums(file(body)) });
const sizeOnly = { "manifest.json": JSON.stringify({ files: [{ path: "export.csv", size: 3 }] }) };

async function after(...uploads) {
  const gate = new MemoryGate();
  for (const upload of uploads) await (typeof upload === "number" ? gate.wait(upload) : gate.send("bank/", upload));
  return gate;
}

describe("keys that are overwritten every night", () => {
  it("wait for the other half, whichever comes first", async () => {
    const gate = await after(
      file("mon"),
      sidecar("mon"),
      file("tue"),
      50 * MINUTE,
      sidecar("tue"),
      sidecar("wed"),
      50 * MINUTE,
    );
    expect(gate.shown("verified")).toEqual({ "bank/export.csv": "tue" });
    await gate.send("bank/", file("wed"));
    await gate.wait(2 * HOUR);
    expect([await gate.states(), gate.alerts]).toEqual([["released", "released", "released"], []]);
  });

  it("are quarantined at once when both halves are new and disagree", async () => {
    const gate = await after(file("mon"), sidecar("mon"), file("tu"), sidecar("tue"));
    expect(await gate.states()).toEqual(["released", "quarantined"]);
  });

  it("ignore a released file that is sent again unchanged", async () => {
    const gate = await after(file("mon"), sidecar("mon"), file("mon"), 3 * HOUR);
    expect([await gate.states(), gate.alerts]).toEqual([["released"], []]);
    expect((await gate.ledger.trailOf("bank/export.csv")).map(({ skipped }) => skipped)).toEqual([
      undefined,
      "unchanged",
    ]);
  });

  it("ignore a whole delivery that is sent again unchanged, but not a return to an earlier one", async () => {
    const gate = await after(file("mon"), sidecar("mon"), sidecar("mon"), file("mon"), 3 * HOUR);
    expect([await gate.states(), gate.events.length, gate.alerts]).toEqual([["released"], 1, []]);
    await gate.send("bank/", { ...file("fix"), "fix.sha256": sums(file("fix")) });
    await gate.send("bank/", { ...file("mon"), ...sidecar("mon") });
    expect([gate.shown("verified"), gate.events.length]).toEqual([{ "bank/export.csv": "mon" }, 3]);
  });

  it.each([
    ["a file that never has a manifest", (n) => file(`${n}`)],
    ["a manifest that never has all its files", (n) => ({ a: `${n}`, SHA256SUMS: sums({ a: `${n}`, b: "never" }) })],
  ])("get a verdict after three waits for %s, however often it is overwritten", async (_, upload) => {
    const halfHours = (from, count) => Array.from({ length: count }, (_, n) => [upload(from + n), 29 * MINUTE]).flat();
    expect((await after(...halfHours(0, 6))).alerts).toEqual([]);
    expect((await after(...halfHours(0, 7))).alertTypes()).toEqual(["quarantined"]);
  });

  it("do not take a repeat of yesterday's file for a damaged one of today", async () => {
    const gate = await after(file("mon"), sidecar("mon"), file("mon"), sidecar("tue"), file("tue"));
    expect([await gate.states(), gate.alerts]).toEqual([["released", "released"], []]);
  });

  it("never release again on a manifest that was released", async () => {
    const gate = await after(file("mon"), sizeOnly, file("tue"), 2 * HOUR);
    expect(gate.shown("verified")).toEqual({ "bank/export.csv": "mon" });
    expect(gate.report().findings).toMatchObject([{ code: "manifest-missing", file: "export.csv" }]);
  });

  it("do not pass yesterday's file for today's where the manifest has no digest", async () => {
    const gate = await after(file("mon"), sizeOnly, 24 * HOUR, sizeOnly, 59 * MINUTE);
    expect(await gate.states()).toEqual(["released", "waiting"]);
    await gate.wait(2 * MINUTE);
    expect(gate.report().findings[0]).toMatchObject({ code: "file-stale" });

    await gate.send("bank/", file("mon"));
    await gate.wait(2 * HOUR);
    expect(await gate.states()).toEqual(["released", "superseded", "released"]);
  });

  it("leave Monday's incident open when Tuesday replaces both halves", async () => {
    for (const tuesday of [
      [file("tue"), sidecar("tue")],
      [sidecar("tue"), file("tue")],
    ]) {
      const gate = await after(file("mo"), sidecar("mon"), 24 * HOUR, ...tuesday, 2 * HOUR);
      expect([await gate.states(), await gate.incidents()]).toEqual([["quarantined", "released"], ["open"]]);
      expect(gate.alertTypes()).toEqual(["quarantined"]);
    }
  });

  it("leave Monday's incident open when Tuesday's manifest is late", async () => {
    const gate = await after(file("mo"), sidecar("mon"), 24 * HOUR, file("tue"), 2 * HOUR, sidecar("tue"));
    expect([await gate.states(), await gate.incidents()]).toEqual([
      ["quarantined", "superseded", "released"],
      ["open"],
    ]);
  });

  it("raise no nightly alert for an old dated manifest that was quarantined", async () => {
    const night = (body) => [24 * HOUR, file(body), { [`${body}.sha256`]: sums(file(body)) }];
    const gate = await after(
      file("mo"),
      { "mon.sha256": sums(file("mon")) },
      ...night("tue"),
      ...night("wed"),
      2 * HOUR,
    );
    expect(await gate.states()).toEqual(["quarantined", "superseded", "released", "released"]);
    expect(gate.alertTypes()).toEqual(["quarantined"]);
  });

  it("note a version that was overwritten before anyone looked", async () => {
    const gate = new MemoryGate();
    const [first] = [...gate.upload("bank/", file("one")), ...gate.upload("bank/", file("two"))];
    await gate.work();
    expect(await gate.ledger.trailOf("bank/export.csv")).toMatchObject([{ version: first, skipped: "superseded" }]);
  });
});

describe("a quarantined delivery is mended, and its incident closed", () => {
  const broken = { "export.csv.sha256": "not a digest" };
  it.each([
    ["by the one bad file", [file("mo"), sidecar("mon"), file("mon")]],
    ["by the manifest", [file("mon"), sidecar("wrong"), sidecar("mon")]],
    ["by the same delivery, sent whole", [file("mo"), sidecar("mon"), sidecar("mon"), file("mon")]],
    ["by the file that was missing", [sidecar("mon"), 2 * HOUR, file("mon")]],
    ["by a manifest that can be read", [file("mon"), broken, sidecar("mon")]],
    ["by a manifest that can be read, where the file came after the broken one", [broken, file("mon"), sidecar("mon")]],
    ["by the manifest that was missing", [file("mon"), 2 * HOUR, sidecar("mon")]],
  ])("%s", async (_, uploads) => {
    const gate = await after(...uploads);
    expect([await gate.states(), await gate.incidents()]).toEqual([["superseded", "released"], ["closed"]]);
    expect([gate.shown("verified"), gate.alertTypes()]).toEqual([{ "bank/export.csv": "mon" }, ["quarantined"]]);
  });

  it("but not by the next night's files after a broken manifest", async () => {
    const gate = await after(broken, file("mon"), file("tue"), sidecar("tue"));
    expect([await gate.states(), await gate.incidents()]).toEqual([["quarantined", "released"], ["open"]]);
  });

  it("file by file, with no second alert", async () => {
    const good = { a: "1", b: "2", c: "3" };
    const gate = await after({ a: "x", b: "y", c: "z", SHA256SUMS: sums(good) }, { a: "1" }, 2 * HOUR);
    expect([await gate.states(), await gate.incidents()]).toEqual([["superseded", "quarantined"], ["open"]]);
    await gate.send("bank/", { b: "2", c: "3" });
    expect([await gate.states(), await gate.incidents()]).toEqual([
      ["superseded", "superseded", "released"],
      ["closed"],
    ]);
    expect(gate.alertTypes()).toEqual(["quarantined"]);
  });
});
