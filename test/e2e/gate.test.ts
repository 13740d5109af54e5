import { mkdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { startTestGate, sums } from "./harness.ts";

const ORDERS = { "orders.csv": "id,item\n1,gloves\n2,swabs\n" };
const DAMAGED = { "orders.csv": "id,item\n1,gloves\n2,swobs\n" };
const SHA256SUMS = sums(ORDERS);

describe("the embedded gate", () => {
  it("shows a quarantined file and its report as plain files", async () => {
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
