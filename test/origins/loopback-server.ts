import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { onTestFinished } from "vitest";

/** A server on 127.0.0.1 that lasts for one test. `requests` and `connections` hold what has reached it. */
export async function loopbackServer(handler, tls?) {
  const server = tls ? https.createServer(tls, handler) : http.createServer(handler);
  const requests = [];
  const connections = [];
  server.on("request", (request) => requests.push(request));
  server.on("connection", (socket) => connections.push(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of connections) socket.destroy();
    server.close();
  });
  return { url: `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`, requests, connections };
}
