import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { selfSigned } from "../origins/certificate.ts";

/** A body, or the status of a failure. */
type Answer = string | Buffer | number;

export interface Origin {
  readonly url: string;
  /** What a client must trust, where the origin speaks HTTPS. */
  readonly certificate?: string;
  /** Gives these answers in turn, and 404 after them. `requests` counts what was asked for the path. */
  serve(path: string, ...answers: Answer[]): { requests: number };
  close(): void;
}

/** A producer's web server, on loopback. */
export async function startOrigin(protocol: "http" | "https"): Promise<Origin> {
  const scripts = new Map();
  function respond(request, response) {
    const script = scripts.get(request.url);
    const answer = script?.answers[script.requests++] ?? 404;
    if (typeof answer === "number") response.writeHead(answer).end();
    else response.end(answer);
  }

  const tls = protocol === "https" ? selfSigned("localhost") : undefined;
  const server = tls ? https.createServer(tls, respond) : http.createServer(respond);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `${protocol}://${tls ? "localhost" : "127.0.0.1"}:${server.address().port}/`,
    certificate: tls?.cert,
    serve(path, ...answers) {
      const script = { answers, requests: 0 };
      scripts.set(`/${path}`, script);
      return script;
    },
    close: () => server.close().closeAllConnections(),
  };
}
