import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { httpOrigins } from "../../shared/origins/http-origins.ts";
import { OriginError } from "../../shared/origins/origin.ts";
import { selfSigned } from "./certificate.ts";
import { loopbackServer } from "./loopback-server.ts";

function open(base, { path = "/exports/a.csv?sig=secret", origins, timeoutMs = 60_000, ...options } = {}) {
  return httpOrigins({ allowPrivateAddresses: false, allowLoopbackHttp: true, ...options }).fetch({
    url: base + path,
    origins: origins ?? [`${base}/exports/`],
    timeoutMs,
  });
}

const text = async (base, options?) => (await buffer(open(base, options))).toString();

async function failure(base, options?) {
  const error = await text(base, options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(OriginError);
  expect(error.message).not.toContain("secret");
  return { message: error.message, retryable: error.retryable, retryAfterMs: error.retryAfterMs };
}

const retryable = (words) => ({ retryable: true, message: expect.stringContaining(words) });
const final = (words) => ({ retryable: false, message: expect.stringContaining(words) });
const answering = (status, headers = {}, body = "") =>
  loopbackServer((_, response) => response.writeHead(status, headers).end(body));

describe("an origin's answer", () => {
  it("is the whole body, from one request that keeps the query string", async () => {
    const body = "row\n".repeat(300_000);
    const server = await answering(200, {}, body);
    expect(await text(server.url)).toBe(body);
    expect(server.requests.map(({ url }) => url)).toEqual(["/exports/a.csv?sig=secret"]);
  });

  it("may be empty", async () => {
    expect(await text((await answering(200)).url)).toBe("");
  });

  it("is asked for as stored, and never decompressed", async () => {
    const stored = gzipSync("id\n1\n");
    const server = await answering(200, { "content-encoding": "gzip" }, stored);
    expect(await buffer(open(server.url))).toEqual(stored);
    expect(server.requests[0].headers["accept-encoding"]).toBe("identity");
  });

  it.each([404, 408, 425, 429, 500, 502, 503])("is worth retrying when it is %i", async (status) => {
    expect(await failure((await answering(status)).url)).toMatchObject(retryable(`a.csv answered ${status}`));
  });

  it.each([204, 206, 304, 400, 401, 403, 410])("is final when it is %i", async (status) => {
    expect(await failure((await answering(status)).url)).toMatchObject(final(`a.csv answered ${status}`));
  });

  it.each([
    ["120", 120_000],
    ["Sun, 01 Mar 2026 06:01:30 GMT", 90_000],
    ["Sun Mar  1 06:01:30 2026", 90_000],
    ["Sun, 01 Mar 2026 05:00:00 GMT", 0],
    ["-5", undefined],
    ["Soon", undefined],
  ])("reads Retry-After: %s as %s ms", async (header, ms) => {
    vi.setSystemTime("2026-03-01T06:00:00Z");
    onTestFinished(() => vi.useRealTimers());
    expect((await failure((await answering(429, { "retry-after": header })).url)).retryAfterMs).toBe(ms);
  });
});

describe("a broken connection", () => {
  it("is worth retrying when no answer came", async () => {
    const server = await loopbackServer((request) => request.socket.destroy());
    expect(await failure(server.url)).toMatchObject(retryable("gave no answer"));
  });

  it.each([{ "content-length": "100" }, { "transfer-encoding": "chunked" }])(
    "is worth retrying when it cuts short a body with %o",
    async (headers) => {
      const server = await loopbackServer((request, response) => {
        response.writeHead(200, headers).write("part", () => request.socket.end());
      });
      expect(await failure(server.url)).toMatchObject(retryable("broke off"));
    },
  );

  it("is not taken for the end of a body that has no stated length", async () => {
    const server = await loopbackServer((request) => request.socket.write("HTTP/1.0 200 OK\r\n\r\npart"));
    const chunks = open(server.url)[Symbol.asyncIterator]();
    await chunks.next();
    server.connections[0].resetAndDestroy();
    await expect(chunks.next()).rejects.toMatchObject(retryable("broke off after 4 bytes"));
  });

  it.each([
    ["before it answers", () => {}],
    ["in the body", (_, response) => response.write("part")],
  ])("ends the wait for an origin that stalls %s", async (_, handler) => {
    const server = await loopbackServer(handler);
    expect(await failure(server.url, { stallMs: 100 })).toMatchObject(retryable("sent nothing for 0.1 s"));
  });

  it("ends a body that never does", async () => {
    const server = await loopbackServer((_, response) => {
      const drip = setInterval(() => response.write("x"), 5);
      response.on("close", () => clearInterval(drip));
    });
    expect(await failure(server.url, { timeoutMs: 100 })).toMatchObject(retryable("whole file within 0.1 s"));
  });

  it("is what the origin sees when the reader stops early", async () => {
    let closed;
    const server = await loopbackServer((_, response) => {
      closed = once(response, "close").then(() => response.writableFinished);
      response.write("part");
    });
    for await (const _ of open(server.url)) break;
    expect(await closed).toBe(false);
  });
});

describe("redirects", () => {
  const countingDown = () =>
    loopbackServer((request, response) => {
      const left = Number(request.url.split("/").at(-1));
      if (left === 0) response.end("file");
      else response.writeHead([301, 302, 303, 307, 308][left % 5], { location: String(left - 1) }).end();
    });

  it("are followed five times and no more", async () => {
    const server = await countingDown();
    expect(await text(server.url, { path: "/exports/5" })).toBe("file");
    expect(await failure(server.url, { path: "/exports/6" })).toMatchObject(final("more than 5 times"));
  });

  it("reach another origin only if it is listed", async () => {
    const other = await answering(200, {}, "file");
    const server = await answering(302, { location: `${other.url}/a.csv?sig=secret` });
    expect(await failure(server.url)).toMatchObject(final(`redirects to ${other.url}/a.csv, which is not under`));
    expect(other.connections).toEqual([]);
    expect(await text(server.url, { origins: [server.url, other.url] })).toBe("file");
  });

  it("cannot leave the listed path", async () => {
    const server = await answering(302, { location: "..%2Fprivate/a.csv" });
    expect(await failure(server.url)).toMatchObject(final("not under an origin"));
    expect(server.requests).toHaveLength(1);
  });

  it("need a location", async () => {
    expect(await failure((await answering(302)).url)).toMatchObject(final("no valid URL"));
  });
});

describe("what may be reached", () => {
  const tls = selfSigned("localhost");
  const secure = () => loopbackServer((_, response) => response.end("file"), tls);
  const byName = ({ url }) => url.replace("127.0.0.1", "localhost");

  it("leaves out a URL that is not listed", async () => {
    const server = await answering(200);
    expect(await failure(server.url, { path: "/private/a.csv" })).toMatchObject(final("not under an origin"));
    expect(server.connections).toEqual([]);
  });

  it("leaves out plain HTTP, even where private addresses are allowed", async () => {
    const server = await answering(200);
    const options = { allowLoopbackHttp: false, allowPrivateAddresses: true };
    expect(await failure(server.url, options)).toMatchObject(final("plain HTTP"));
    expect(server.connections).toEqual([]);
  });

  it("leaves out a private address, as a literal or behind a name", async () => {
    const server = await secure();
    expect(await failure(server.url, { ca: tls.cert })).toMatchObject(final("not at a public address"));
    expect(await failure(byName(server), { ca: tls.cert })).toMatchObject(final("not at a public address"));
    expect(server.connections).toEqual([]);
  });

  it("takes in a private address where that is allowed", async () => {
    expect(await text(byName(await secure()), { ca: tls.cert, allowPrivateAddresses: true })).toBe("file");
  });

  it("leaves out a server whose certificate is unknown, or for another name", async () => {
    const server = await secure();
    const options = { allowPrivateAddresses: true };
    expect(await failure(byName(server), options)).toMatchObject(final("SELF_SIGNED"));
    expect(await failure(server.url, { ...options, ca: tls.cert })).toMatchObject(final("ALTNAME_INVALID"));
    expect(server.requests).toEqual([]);
  });
});
