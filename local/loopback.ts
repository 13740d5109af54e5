import { once } from "node:events";
import type { IncomingMessage, Server } from "node:http";
import { hasCode, StartError } from "./start-error.ts";

export const LOOPBACK = "127.0.0.1";

export interface Service {
  readonly url: string;
  close(): Promise<void>;
}

/** Says what to do about a port that cannot be had. */
export async function onPort<Started>(purpose: string, port: number, start: () => Promise<Started>): Promise<Started> {
  try {
    return await start();
  } catch (cause) {
    const isTaken = hasCode(cause, "EADDRINUSE");
    const isRefused = hasCode(cause, "EACCES") && cause instanceof Error && cause.message.startsWith("listen");
    if (!isTaken && !isRefused) throw cause;
    const problem = isTaken ? "is in use" : "is not open to this user";
    throw new StartError(
      `Port ${port}, for ${purpose}, ${problem}. Choose another with --port, or let --port 0 pick free ones.`,
      { cause },
    );
  }
}

export async function listen(server: Server, port: number): Promise<string> {
  await once(server.listen(port, LOOPBACK), "listening");
  const address = server.address();
  if (address === null || typeof address === "string") throw new Error("The server has no port.");
  return `http://${LOOPBACK}:${address.port}`;
}

/** Lets the requests that are under way finish. */
export async function close(server: Server): Promise<void> {
  const hangUp = setInterval(() => server.closeIdleConnections(), 10);
  try {
    await new Promise<void>((resolve, reject) => server.close((error) => (error ? reject(error) : resolve())));
  } finally {
    clearInterval(hangUp);
  }
}

/** A web page can reach loopback: by a request across origins, or through a name of its own that points here. */
export function isFromThisMachine({ headers: { host, origin }, socket }: IncomingMessage): boolean {
  const isOwnName = [LOOPBACK, "localhost"].some((name) => host === `${name}:${socket.localPort}`);
  return isOwnName && (origin === undefined || origin === `http://${host}`);
}

/** The stand-ins for DynamoDB and SQS check no signature, and would answer any web page and any user. */
export function admitOnly(server: Server, accessKeyId: string): void {
  const handlers = server.listeners("request");
  // Closing an idle connection could cut off the request that a client has just put on it.
  server.keepAliveTimeout = 0;
  server.removeAllListeners("request").on("request", (request, response) => {
    if (!isFromThisMachine(request) || !request.headers.authorization?.includes(` Credential=${accessKeyId}/`)) {
      const refusal = { __type: "UnrecognizedClientException", message: "Use the credentials in stack.json." };
      response.writeHead(403, { "content-type": "application/x-amz-json-1.0" }).end(JSON.stringify(refusal));
      return;
    }
    for (const handler of handlers) handler.call(server, request, response);
    // dynalite would throw, and so end the process, when a client hangs up in mid-request.
    request.removeAllListeners("error");
  });
}
