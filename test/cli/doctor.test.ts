import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { DeleteQueueCommand, ReceiveMessageCommand } from "@aws-sdk/client-sqs";
import { afterEach, describe, expect, it, vi } from "vitest";
import { doctorCommand } from "../../cli/commands/doctor.ts";
import { statusCommand } from "../../cli/commands/status.ts";
import { Canary } from "../../cli/operate/canary.ts";
import { examine } from "../../cli/operate/doctor.ts";
import { operatedGate } from "../../cli/operate/operated-gate.ts";
import { ask } from "../../cli/review/ask.ts";
import { SweepHealth } from "../../shared/review/responses.ts";
import { startTestGate } from "../e2e/harness.ts";
import { capturedRun } from "./captured-run.ts";

// The gate is broken as a deployment could be: in its wiring, or in what S3 does for it.
const faults = vi.hoisted(() => ({ wiring: undefined, store: undefined }));
vi.mock("../../local/wiring.ts", async (original) => {
  const real = await original();
  async function readWiring() {
    const wiring = await real.readWiring();
    faults.wiring?.(wiring);
    return wiring;
  }
  return { ...real, readWiring };
});
vi.mock("../../shared/storage/s3-object-store.ts", async (original) => {
  const real = await original();
  function s3ObjectStore(...parameters) {
    const store = real.s3ObjectStore(...parameters);
    return { ...store, ...faults.store?.(store) };
  }
  return { s3ObjectStore };
});
afterEach(() => Object.assign(faults, { wiring: undefined, store: undefined }));

const variable = (name, key, value) => (wiring) => {
  wiring.functions[name].Environment.Variables[key] = value;
};
const withoutTrigger = (name) => (wiring) => {
  const others = Object.entries(wiring.eventSources).filter(([, { FunctionName }]) => FunctionName !== name);
  wiring.eventSources = Object.fromEntries(others);
};

async function doctor({ data }, ...words) {
  const { status, stdout } = await capturedRun([doctorCommand], ["doctor", "--local", data, "--json", ...words]);
  const { healthy, checks } = JSON.parse(stdout);
  const named = (wanted) => checks.filter(({ status }) => status === wanted).map(({ name }) => name);
  const message = (wanted) => checks.find(({ name }) => name === wanted).message;
  return { status, healthy, ok: named("ok"), failed: named("failed").sort(), skipped: named("skipped"), message };
}

/** A check that must fail takes all of this, and one that must pass has to fit in it. */
const IMPATIENT = ["--timeout", "8"];

async function states({ data }) {
  const { stdout } = await capturedRun([statusCommand], ["status", "--local", data, "--json"]);
  return new Set(JSON.parse(stdout).deliveries.map(({ state }) => state));
}

describe("doctor, on a healthy gate", () => {
  it("passes each check and drill, names the alerts that really came, and touches no message of the user's", async () => {
    const gate = await startTestGate();
    await gate.send("alerts", "the user's");
    const result = await doctor(gate, "--drill");
    expect(result).toMatchObject({ status: 0, healthy: true, failed: [], skipped: [] });
    expect(result.ok).toHaveLength(12);
    expect(await states(gate)).toEqual(new Set(["released", "superseded"]));

    const { sqs, queues } = await operatedGate({ local: gate.data });
    const { Messages } = await sqs.send(
      new ReceiveMessageCommand({
        QueueUrl: queues.alerts,
        MaxNumberOfMessages: 10,
        MessageSystemAttributeNames: ["ApproximateReceiveCount"],
      }),
    );
    expect(Messages.map(({ Attributes }) => Attributes.ApproximateReceiveCount)).toEqual(["1", "1", "1"]);
    const [truncated, late] = Messages.slice(1).map(({ Body }) => JSON.parse(Body));
    expect([truncated.data.source, late.data.source]).toEqual(["_canary", "_canary"]);
    expect(result.message("truncated") + result.message("late")).toContain(truncated.id);
    expect(result.message("truncated") + result.message("late")).toContain(late.id);
  });

  it("mends a drill that an interrupted run left in quarantine", async () => {
    const gate = await startTestGate();
    const canary = Canary.named(await operatedGate({ local: gate.data }), "truncated");
    await canary.sendManifest();
    await canary.sendFile("id");
    await expect.poll(() => states(gate)).toEqual(new Set(["quarantined"]));

    const { status, stdout } = await capturedRun([doctorCommand], ["doctor", "--local", gate.data]);
    expect([status, stdout]).toEqual([0, expect.stringMatching(/ok +earlier-drills.*The gate is healthy/s)]);
    expect(await states(gate)).toEqual(new Set(["released", "superseded"]));
  });
});

describe("doctor, on a broken gate", () => {
  const unreadable = (store) => ({
    read(object) {
      if (object.key.endsWith(".csv")) throw new Error("AccessDenied");
      return store.read(object);
    },
  });

  it.each([
    ["S3 sends no events", { wiring: ({ buckets }) => delete buckets.landing.NotificationConfiguration }, ["event"]],
    ["inspect has no trigger", { wiring: withoutTrigger("inspect") }, ["event", "measured"]],
    ["inspect cannot read the file", { store: unreadable }, ["measured"]],
    ["settle has no trigger", { wiring: withoutTrigger("settle") }, ["settled"]],
    ["settle releases to the wrong bucket", { wiring: variable("settle", "VERIFIED_BUCKET", "work") }, ["receipt"]],
    ["a copy changes bytes", { store: (store) => ({ copy: (_, to) => store.put(to, Buffer.from("x")) }) }, ["receipt"]],
    ["the sweep cannot list", { wiring: variable("sweep", "LANDING_BUCKET", "gone") }, ["sweep"]],
    ["review cannot read the ledger", { wiring: variable("review", "LEDGER_TABLE", "gone") }, ["review-api"]],
  ])("sees that %s", async (_, fault, expected) => {
    Object.assign(faults, fault);
    const { status, healthy, failed } = await doctor(await startTestGate(), ...IMPATIENT);
    // Work that keeps failing may or may not be a dead letter by then.
    expect([status, healthy, failed.filter((name) => name !== "dead-letters")]).toEqual([2, false, expected]);
  });

  it("sees that it cannot upload, and sends no drill", async () => {
    const gate = await startTestGate();
    const file = path.join(gate.data, "stack.json");
    writeFileSync(file, readFileSync(file, "utf8").replace(gate.stack.credentials.secretAccessKey, "wrong"));
    const { failed, skipped } = await doctor(gate, "--drill");
    expect([failed, skipped]).toEqual([["upload"], expect.arrayContaining(["receipt", "late"])]);
  });

  it("sees a sweep that ran, and then went quiet", async () => {
    const sweep = { isBroken: false };
    faults.store = (store) => ({
      list: (request) =>
        sweep.isBroken && request.limit && !request.prefix
          ? Promise.reject(new Error("AccessDenied"))
          : store.list(request),
    });
    const gate = await operatedGate({ local: (await startTestGate()).data });
    const quietMs = async () => (await ask(gate.review, SweepHealth, "/health/sweep")).quietMs;
    await expect.poll(quietMs).not.toBeNull();
    sweep.isBroken = true;
    await expect.poll(quietMs).toBeGreaterThan(2000);

    const checks = [];
    const exam = {
      gate,
      timeoutMs: 8000,
      sweepQuietMs: 2000,
      command: () => "",
      report: (check) => checks.push(check),
    };
    await examine(exam, { drill: false });
    expect(checks.filter(({ status }) => status === "failed")).toMatchObject([
      { name: "sweep", message: expect.stringContaining("The last sweep finished") },
    ]);
  });

  it("counts dead letters", async () => {
    const gate = await startTestGate();
    await gate.send("settle-dead-letters", "poison");
    const { failed, message } = await doctor(gate);
    expect([failed, message("dead-letters")]).toEqual([["dead-letters"], expect.stringContaining("1 from settle")]);
  });

  it("claims no event that its queue refused", async () => {
    const gate = await startTestGate();
    await deleteQueue(gate, "events");
    expect((await doctor(gate, ...IMPATIENT)).failed).toContain("announced");
  });

  it("claims no alert that its queue refused", async () => {
    const gate = await startTestGate();
    await deleteQueue(gate, "alerts");
    const { failed, message } = await doctor(gate, "--drill", ...IMPATIENT);
    expect(failed).toEqual(["late", "truncated"]);
    expect(message("truncated")).toContain("No smartrun.delivery.quarantined message");
  });

  it("sees a duplicate that is taken for a new file", async () => {
    const seen = new Set();
    faults.store = (store) => ({
      put(object, body, options) {
        const isRepeat = object.key.endsWith("duplicate/canary.csv") && seen.has(object.key);
        seen.add(object.key);
        return store.put(object, isRepeat ? Buffer.from("changed") : body, options);
      },
    });
    expect((await doctor(await startTestGate(), "--drill", ...IMPATIENT)).failed).toEqual(["duplicate"]);
  });
});

async function deleteQueue({ data }, name) {
  const { sqs, queues } = await operatedGate({ local: data });
  await sqs.send(new DeleteQueueCommand({ QueueUrl: queues[name] }));
}
