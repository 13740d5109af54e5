import { beforeAll, describe, expect, it } from "vitest";
import type { Messenger, QueueName } from "../../shared/messaging/messenger.ts";

interface OpenMessenger {
  /** Can send to `alerts` and `events`, which start empty. */
  messenger: Messenger;
  /** Takes every message that is on the queue, parsed, in any order. */
  drain(queue: QueueName): unknown[] | Promise<unknown[]>;
}

/** What every `Messenger` must do. `open` is called once. */
export function messengerContract(name: string, open: () => OpenMessenger | Promise<OpenMessenger>) {
  describe(`${name} as a messenger`, { timeout: 60_000 }, () => {
    let messenger: Messenger;
    let drain;
    beforeAll(async () => {
      ({ messenger, drain } = await open());
    });
    const drainInOrder = async (queue) => (await drain(queue)).toSorted((a, b) => a.n - b.n);

    it("sends to the named queue alone", async () => {
      await messenger.send("alerts", [{ n: 1 }]);
      expect(await drain("events")).toEqual([]);
      expect(await drain("alerts")).toEqual([{ n: 1 }]);
    });

    it("sends nothing when given nothing", async () => {
      await messenger.send("events", []);
      expect(await drain("events")).toEqual([]);
    });

    it("sends more messages than one batch holds, each once", async () => {
      const messages = Array.from({ length: 35 }, (_, n) => ({ n }));
      await messenger.send("events", messages);
      expect(await drainInOrder("events")).toEqual(messages);
    });

    it("sends more bytes than one batch holds", async () => {
      const messages = Array.from({ length: 10 }, (_, n) => ({ n, text: "é".repeat(20_000) }));
      await messenger.send("events", messages);
      expect(await drainInOrder("events")).toEqual(messages);
    });

    it("carries any character that a key can hold", async () => {
      const message = { key: 'é 🧪 \u0000\n\u007f\u0085\u2028\ufffe\uffff\ud800 "\\u0041' };
      await messenger.send("events", [message]);
      expect(await drain("events")).toEqual([message]);
    });

    it("throws when a message is too large for a queue", async () => {
      await expect(messenger.send("events", [{ text: "x".repeat(1024 * 1024) }])).rejects.toThrow();
      expect(await drain("events")).toEqual([]);
    });
  });
}
