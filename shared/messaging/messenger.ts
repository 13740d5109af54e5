/** `arrivals` feeds inspect and `settle` feeds settle; `alerts` and `events` are for users. */
export type QueueName = "arrivals" | "settle" | "alerts" | "events";

export interface Messenger {
  /** Sends each message as JSON, any number of them. Throws unless all were accepted. */
  send(queue: QueueName, messages: readonly object[]): Promise<void>;
}
