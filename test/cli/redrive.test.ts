import { DeleteQueueCommand, ReceiveMessageCommand } from "@aws-sdk/client-sqs";
import { describe, expect, it } from "vitest";
import { redriveCommand } from "../../cli/commands/redrive.ts";
import { countDeadLetters, replayDeadLetters } from "../../cli/operate/dead-letters.ts";
import { operatedGate } from "../../cli/operate/operated-gate.ts";
import { startTestGate } from "../e2e/harness.ts";
import { capturedRun } from "./captured-run.ts";

async function gateWithDeadLetters(letters) {
  const gate = await startTestGate();
  for (const [queue, bodies] of Object.entries(letters)) {
    for (const body of bodies) await gate.send(`${queue}-dead-letters`, body);
  }
  const operated = await operatedGate({ local: gate.data });
  return {
    ...gate,
    operated,
    waiting: (queue) => countDeadLetters(operated, queue),
    redrive: (words, answer) => capturedRun([redriveCommand], ["redrive", "--local", gate.data, ...words], answer),
  };
}

describe("redrive", () => {
  it("replays each dead letter of the chosen queue, once", async () => {
    const events = Array.from({ length: 25 }, (_, n) => `event ${n}`);
    const gate = await gateWithDeadLetters({ events, alerts: ["alert"] });
    const { status, stdout } = await gate.redrive(["--queue", "events", "--yes", "--json"]);
    expect([status, JSON.parse(stdout).queues]).toEqual([0, [{ queue: "events", waiting: 25, replayed: 25 }]]);
    await expect.poll(async () => (await gate.bodies("events")).toSorted()).toEqual(events.toSorted());
    expect([await gate.waiting("events"), await gate.waiting("alerts")]).toEqual([0, 1]);
  });

  it("moves nothing in a dry run, or until someone has agreed", async () => {
    const gate = await gateWithDeadLetters({ alerts: ["alert"] });
    expect(await gate.redrive(["--dry-run", "--yes"])).toMatchObject({ status: 0, stdout: "alerts: 1 waiting\n" });
    expect(await gate.redrive([])).toMatchObject({ status: 2, stderr: expect.stringContaining("--yes") });
    expect(await gate.bodies("alerts")).toEqual([]);
    expect(await gate.redrive([], { confirms: true })).toMatchObject({ stdout: "alerts: 1 of 1 replayed\n" });
    expect(await gate.redrive([])).toMatchObject({ status: 0, stdout: "No dead letter is waiting.\n" });
  });

  it("keeps a dead letter that its queue does not take", async () => {
    const gate = await gateWithDeadLetters({ alerts: ["alert"] });
    await gate.operated.sqs.send(new DeleteQueueCommand({ QueueUrl: gate.stack.queues.alerts }));
    expect(await gate.redrive(["--yes"])).toMatchObject({ status: 2, stderr: expect.stringContaining("broke off") });
    expect(await gate.waiting("alerts")).toBe(1);
  });

  it("does not replay a poison message that has come straight back", async () => {
    const gate = await gateWithDeadLetters({ alerts: ["poison"] });
    const { sqs, queues } = gate.operated;
    const failOnce = new ReceiveMessageCommand({ QueueUrl: queues.alerts, VisibilityTimeout: 0 });
    let replayed = 0;
    for await (const count of replayDeadLetters(gate.operated, "alerts", 5)) {
      replayed += count;
      await expect.poll(() => sqs.send(failOnce).then(() => gate.waiting("alerts"))).toBe(1);
    }
    expect([replayed, await gate.waiting("alerts")]).toEqual([1, 1]);
  });
});
