/** `arrivals` feeds inspect and `settle` feeds settle; `alerts` and `events` are for users. */
export const QUEUE_NAMES = ["arrivals", "settle", "alerts", "events"] as const;
export type QueueName = (typeof QUEUE_NAMES)[number];

export function byQueue<Value>(of: (name: QueueName) => Value): Record<QueueName, Value> {
  return { arrivals: of("arrivals"), settle: of("settle"), alerts: of("alerts"), events: of("events") };
}

export interface Messenger {
  /** Sends each message as JSON, any number of them. Throws unless all were accepted. */
  send(queue: QueueName, messages: readonly object[]): Promise<void>;
}
