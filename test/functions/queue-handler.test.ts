import { describe, expect, it } from "vitest";
import { queueHandler } from "../../functions/runtime/queue-handler.ts";
import { DEFAULT_TUNING } from "../../shared/pipeline/gate.ts";

const RUN_MS = 900_000;

async function handle(bodies, work, { concurrency = 1, retryLater, gate } = {}) {
  const world = { time: 0, worked: [], retried: [], logged: [] };
  const runtime = {
    services: { telemetry: { log: (level, message) => world.logged.push(`${level}: ${message}`), count() {} } },
    gate: gate ?? (async () => ({ deadline: RUN_MS, now: () => world.time, tuning: DEFAULT_TUNING })),
    retryLater:
      retryLater ?? (async (_queue, receiptHandle, failures) => world.retried.push([receiptHandle, failures])),
  };
  const handler = queueHandler(runtime, {
    queue: "settle",
    concurrency,
    async work(_gate, body) {
      world.worked.push(body);
      await work(body, world);
    },
  });
  const Records = bodies.map((body, n) => ({
    messageId: `m${n}`,
    receiptHandle: `r${n}`,
    body,
    attributes: { ApproximateReceiveCount: "3" },
  }));
  const { batchItemFailures } = await handler({ Records }, {});
  return { ...world, failed: batchItemFailures.map(({ itemIdentifier }) => itemIdentifier) };
}

function failOnPoison(body) {
  if (body === "poison") throw new Error("poison");
}

describe("a batch of messages", () => {
  it("fails whole, and comes back early, when the contracts cannot be had", async () => {
    const retried = [];
    const options = { gate: () => Promise.reject(new Error("throttled")), retryLater: (_, each) => retried.push(each) };
    await expect(handle(["a", "b"], failOnPoison, options)).rejects.toThrow("throttled");
    expect(retried).toEqual(["r0", "r1"]);
  });

  it("reports only the message that failed, and brings it back early", async () => {
    expect(await handle(["a", "poison", "b"], failOnPoison)).toMatchObject({
      worked: ["a", "poison", "b"],
      failed: ["m1"],
      retried: [["r1", 3]],
      logged: ["error: message failed"],
    });
  });

  it("works once for equal messages, which then share their fate", async () => {
    expect(await handle(["a", "poison", "a", "poison"], failOnPoison)).toMatchObject({
      worked: ["a", "poison"],
      failed: ["m1", "m3"],
    });
  });

  it("hands back what it has no time to begin", async () => {
    const takeAllTheTime = (_, world) => {
      world.time = RUN_MS - DEFAULT_TUNING.reserveMs + 1;
    };
    expect(await handle(["a", "b", "c"], takeAllTheTime)).toMatchObject({ worked: ["a"], failed: ["m1", "m2"] });
  });

  it("still reports a failure when SQS will not bring the message back early", async () => {
    const retryLater = () => Promise.reject(new Error("throttled"));
    expect(await handle(["poison", "a"], failOnPoison, { retryLater })).toMatchObject({ failed: ["m0"] });
  });

  it("works on no more messages at once than it was told", async () => {
    const running = { now: 0, most: 0 };
    const work = async () => {
      running.most = Math.max(running.most, ++running.now);
      await new Promise(setImmediate);
      running.now--;
    };
    await handle([..."abcdefgh"], work, { concurrency: 3 });
    expect(running.most).toBe(3);
  });
});
