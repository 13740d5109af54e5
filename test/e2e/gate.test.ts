import { mkdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { startOrigin, startTestGate, sums } from "./harness.ts";

const ORDERS = { "orders.csv": "id,item\n1,gloves\n2,swabs\n" };
const DAMAGED = { "orders.csv": "id,item\n1,gloves\n2,swobs\n" };
const SHA256SUMS = sums(ORDERS);

describe("the embedded gate", () => {
  it("releases a good delivery, announces it, and lists it in the review API", async () => {
    const gate = await startTestGate();
    await gate.upload("erp/day 1+é/", { ...ORDERS, SHA256SUMS });

    const event = await gate.message("events");
    expect(event).toMatchObject({ type: "smartrun.delivery.released", data: { source: "erp", files: 1 } });
    expect(await gate.versions("verified")).toEqual([
      "_receipts/erp/day 1+é/SHA256SUMS.json",
      "erp/day 1+é/orders.csv",
    ]);
    expect(await gate.read("verified", "erp/day 1+é/orders.csv")).toBe(ORDERS["orders.csv"]);

    const authorization = `Bearer ${(await readFile(path.join(gate.data, "token"), "utf8")).trim()}`;
    const listed = () => fetch(`${gate.stack.endpoints.console}/api/deliveries`, { headers: { authorization } });
    await expect
      .poll(async () => (await (await listed()).json()).deliveries)
      .toMatchObject([{ id: event.data.delivery, state: "released" }]);
    expect(gate.logged.filter(({ level }) => level === "error")).toEqual([]);
  });

  it("quarantines a damaged delivery with an alert and a report, and releases none of it", async () => {
    const gate = await startTestGate();
    await gate.upload("erp/1/", { ...DAMAGED, SHA256SUMS });

    const { type, data } = await gate.message("alerts");
    expect(type).toBe("smartrun.delivery.quarantined");
    expect(data.findings).toMatchObject([{ code: "digest-mismatch", file: "1/orders.csv" }]);
    expect(await gate.versions("verified")).toEqual([]);

    await expect.poll(gate.areMirrorsCurrent).toBe(true);
    const copy = (await gate.versions("quarantine")).find((key) => key.endsWith("orders.csv"));
    expect(await readFile(path.join(gate.folders.quarantine, copy), "utf8")).toBe(DAMAGED["orders.csv"]);
    expect(await readFile(path.join(gate.folders.quarantine, data.report.key), "utf8")).toContain("digest-mismatch");
  });

  it("re-fetches, by the synthesized state machine, from an origin that fails twice and then answers", async () => {
    const origin = await startOrigin((response, request) =>
      request <= 2 ? response.writeHead(503).end() : response.end(ORDERS["orders.csv"]),
    );
    const refetch = { origins: [origin.url], url: `${origin.url}{path}`, backoff: "1s" };
    const gate = await startTestGate({ contracts: [{ source: "erp", refetch }] });
    await gate.upload("erp/1/", { ...DAMAGED, SHA256SUMS });

    await gate.released("erp/1/SHA256SUMS");
    expect(await gate.read("verified", "erp/1/orders.csv")).toBe(ORDERS["orders.csv"]);
    expect(origin.requests).toBe(3);
  });

  it("moves a poison message to the dead-letter queue, while other deliveries go through", async () => {
    const gate = await startTestGate();
    await gate.send("arrivals", "not JSON");
    await gate.send("settle", '{"delivery":7}');
    await gate.upload("erp/1/", { ...ORDERS, SHA256SUMS });

    await gate.released("erp/1/SHA256SUMS");
    await expect.poll(() => gate.bodies("arrivals-dead-letters")).toEqual(["not JSON"]);
    await expect.poll(() => gate.bodies("settle-dead-letters")).toEqual(['{"delivery":7}']);
  });

  it("takes a delivery from drop/ to verified/, half of it before a restart and half after", async () => {
    const before = await startTestGate();
    const folder = path.join(before.folders.drop, "erp", "1");
    await mkdir(folder, { recursive: true });
    await writeFile(path.join(folder, "SHA256SUMS"), SHA256SUMS);
    await expect.poll(() => before.versions("landing")).toEqual(["erp/1/SHA256SUMS"]);
    await before.stop();

    await writeFile(path.join(folder, "orders.csv"), ORDERS["orders.csv"]);
    const after = await startTestGate({ data: before.data });
    await expect
      .poll(() => readFile(path.join(after.folders.verified, "erp/1/orders.csv"), "utf8"))
      .toBe(ORDERS["orders.csv"]);
    expect(await after.versions("landing")).toEqual(["erp/1/SHA256SUMS", "erp/1/orders.csv"]);
    expect(after.stack.credentials).toEqual(before.stack.credentials);
  });

  it("ends a wait that began before a restart", async () => {
    const contracts = [{ source: "erp", delivery: { wait: "3s" } }];
    const before = await startTestGate({ contracts });
    await before.upload("erp/1/", { SHA256SUMS });
    await before.stop();

    const after = await startTestGate({ contracts, data: before.data });
    await expect.poll(async () => (await after.versions("quarantine")).join()).toContain("SHA256SUMS");
  });
});
