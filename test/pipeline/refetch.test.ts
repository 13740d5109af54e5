import { describe, expect, it } from "vitest";
import { OriginError } from "../../shared/origins/origin.ts";
import { HOUR, MemoryGate, MINUTE, native, sums } from "./memory-gate.ts";

const ORIGIN = "https://erp.example.org/exports/";
const good = { "a b.csv": "good" };
const unavailable = (more = {}) => new OriginError("the origin answered 503", { retryable: true, ...more });

async function damaged(origin, sent = { "a b.csv": "bad", SHA256SUMS: sums(good) }, refetch = {}) {
  const gate = new MemoryGate({ source: "erp", refetch: { origins: [ORIGIN], url: `${ORIGIN}{path}`, ...refetch } });
  gate.origin = origin;
  await gate.send("erp/1/", sent);
  return gate;
}

describe("re-fetch", () => {
  it("mends a damaged file at once, and the delivery is released with no one's help", async () => {
    const gate = await damaged(() => "good");
    expect([await gate.states(), await gate.incidents()]).toEqual([["superseded", "released"], ["closed"]]);
    expect(gate.requests.map(({ url }) => url)).toEqual([`${ORIGIN}a%20b.csv`]);
    await gate.wait(2 * HOUR);
    expect(gate.alerts).toMatchObject([{ type: "smartrun.delivery.quarantined", data: { refetching: true } }]);
  });

  it("fills in the manifest's folder where the template asks for it", async () => {
    const gate = await damaged(() => "good", undefined, { url: `${ORIGIN}{folder}{path}` });
    expect(gate.requests[0].url).toBe(`${ORIGIN}1/a%20b.csv`);
  });

  it("fetches a missing file only when the wait ends, even one with no digest", async () => {
    const gate = await damaged(() => "good", { "manifest.json": '{"files": [{"path": "a.csv", "size": 4}]}' });
    await gate.wait(59 * MINUTE);
    expect(gate.requests).toEqual([]);
    await gate.wait(3 * MINUTE);
    expect(gate.shown("verified")).toEqual({ "erp/1/a.csv": "good" });
  });

  it("backs off with jitter, makes one request an attempt, and then escalates", async () => {
    const gate = await damaged(() => unavailable());
    expect(await gate.states()).toEqual(["refetching"]);
    await gate.wait(3 * HOUR);
    const pauses = gate.requests.slice(1).map(({ at }, n) => (at - gate.requests[n].at) / (30_000 * 2 ** n));
    expect(pauses.map((share) => share >= 0.5 && share <= 1.04)).toEqual([true, true, true]);
    expect([await gate.states(), await gate.incidents()]).toEqual([["quarantined"], ["escalated"]]);
    expect(gate.alertTypes()).toEqual(["quarantined", "escalated"]);
  });

  it("honours Retry-After", async () => {
    const gate = await damaged((n) => (n === 1 ? unavailable({ retryAfterMs: 2 * HOUR }) : "good"));
    await gate.wait(3 * HOUR);
    expect(gate.requests.map(({ at }) => (at - gate.requests[0].at) / HOUR)).toEqual([0, 2]);
    expect(await gate.states()).toEqual(["superseded", "released"]);
  });

  it.each([
    ["a refusal", () => new OriginError("the origin answered 403", { retryable: false }), 1, /403/],
    ["the same wrong bytes twice", () => "evil", 2, /same wrong content twice/],
    ["an answer that never ends", () => "x".repeat(2000), 2, /same wrong content twice/],
  ])("stops at %s, and puts nothing in place", async (_, origin, requests, reason) => {
    const gate = await damaged(origin, undefined, { maxSize: "1KiB" });
    await gate.wait(HOUR);
    expect([gate.requests.length, gate.shown("landing")["erp/1/a b.csv"]]).toEqual([requests, "bad"]);
    expect(gate.alerts.at(-1)).toMatchObject({
      type: "smartrun.incident.escalated",
      data: { summary: expect.stringMatching(reason) },
    });
  });

  it("ends quarantined, with two alerts in all, when only one of two files can be mended", async () => {
    const sent = { a: "x", b: "y", SHA256SUMS: sums({ a: "1", b: "2" }) };
    const gate = await damaged((_, url) => (url.endsWith("/a") ? "1" : unavailable()), sent);
    await gate.wait(10 * MINUTE);
    expect([await gate.states(), await gate.incidents()]).toEqual([["superseded", "quarantined"], ["escalated"]]);
    await gate.wait(3 * HOUR);
    expect([gate.alertTypes(), gate.requests.length]).toEqual([["quarantined", "escalated"], 5]);
  });

  it("never overwrites what the producer has sent meanwhile", async () => {
    const gate = await damaged(() => unavailable());
    gate.origin = () => gate.upload("erp/1/", { "a b.csv": "tuesday" }) && "good";
    await gate.wait(2 * MINUTE);
    await gate.send("erp/1/", { SHA256SUMS: sums({ "a b.csv": "tuesday" }) });
    expect(gate.shown("verified")).toEqual({ "erp/1/a b.csv": "tuesday" });
    expect([await gate.states(), await gate.incidents()]).toEqual([["quarantined", "released"], ["escalated"]]);
  });

  it("does not put an old manifest's file over one whose own manifest is late", async () => {
    const gate = await damaged(() => "good", { ...good, "manifest.json": native(good, { record_count: 9 }) });
    await gate.send("erp/1/", { "a b.csv": "tuesday" });
    await gate.wait(2 * HOUR);
    await gate.send("erp/1/", { "manifest.json": native({ "a b.csv": "tuesday" }) });
    expect([gate.shown("verified"), gate.requests]).toEqual([{ "erp/1/a b.csv": "tuesday" }, []]);
  });

  it("is started again when its execution dies", async () => {
    const gate = await damaged((n) => (n === 1 ? unavailable() : "good"));
    gate.jobs = [];
    await gate.wait(10 * MINUTE);
    expect([await gate.states(), gate.requests.length]).toEqual([["superseded", "released"], 2]);
  });

  it("is not tried for an origin that the contract does not list, and the report says so without its query", async () => {
    const manifest = native(good, { source_url: "https://other.example.org/a.csv?token=secret" });
    const gate = await damaged(() => "good", { "a b.csv": "bad", "manifest.json": manifest });
    expect([await gate.states(), gate.requests]).toEqual([["quarantined"], []]);
    expect(gate.report().findings.map(({ code }) => code)).toEqual(["digest-mismatch", "origin-unlisted"]);
    expect(JSON.stringify([gate.alerts, gate.report()])).not.toContain("secret");
  });

  it("is not tried where the bytes are right and the manifest's count is wrong", async () => {
    const gate = await damaged(() => "good", { ...good, "manifest.json": native(good, { record_count: 9 }) });
    expect([await gate.states(), gate.requests]).toEqual([["quarantined"], []]);
  });
});
