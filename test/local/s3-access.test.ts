import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { SignatureV4 } from "@smithy/signature-v4";
import { describe, expect, it } from "vitest";
import { account, Bucket, connect, startEndpoint } from "./s3-fixture.ts";

const path = `/${Bucket}/a`;

/** For requests that the SDK will not make. */
async function startWithSigner() {
  const { url, s3 } = await startEndpoint();
  const { host, hostname, port } = new URL(url);
  const signer = new SignatureV4({ ...account, service: "s3", sha256: s3.config.sha256, uriEscapePath: false });
  const draft = (method: string, headers: Record<string, string> = {}) => ({
    method,
    protocol: "http:",
    hostname,
    path,
    headers: { host, "x-amz-content-sha256": "UNSIGNED-PAYLOAD", ...headers },
  });
  const send = async ({ method, headers }: { method: string; headers: Record<string, string> }, body = "") => {
    const [response] = await once(request({ hostname, port, path, method, headers }).end(body), "response");
    return /<Code>(\w+)/.exec(await text(response))?.[1] ?? response.statusCode;
  };
  const presign = async (method: string, signingDate = new Date()) => {
    const { query } = await signer.presign(draft(method), { expiresIn: 600, signingDate });
    return `${url}${path}?${new URLSearchParams(query as Record<string, string>)}`;
  };
  const stored = async () => (await s3.getObject({ Bucket, Key: "a" })).Body?.transformToString();
  return { signer, draft, send, presign, stored, port };
}

describe("access to the local S3 endpoint", () => {
  it.each([
    [{ credentials: { ...account.credentials, secretAccessKey: "wrong" } }, "SignatureDoesNotMatch"],
    [{ credentials: { ...account.credentials, accessKeyId: "other" } }, "InvalidAccessKeyId"],
    [{ region: "eu-west-1" }, "AuthorizationHeaderMalformed"],
    [{ systemClockOffset: -3_600_000 }, "RequestTimeTooSkewed"],
  ])("refuses a client with %j", async (config, name) => {
    const { url, events } = await startEndpoint();
    const Body = Buffer.alloc(3 * 1024 ** 2);
    await expect(connect(url, config).putObject({ Bucket, Key: "a", Body })).rejects.toMatchObject({ name });
    expect(events).toEqual([]);
  });

  it("refuses a request that is unsigned, or has a header added after signing", async () => {
    const { signer, draft, send } = await startWithSigner();
    const { method, headers } = await signer.sign(draft("PUT"));
    expect(await send(draft("PUT"))).toBe("AccessDenied");
    expect(await send({ method, headers: { ...headers, "x-amz-meta-added": "1" } })).toBe("AccessDenied");
    expect(await send({ method, headers })).toBe(200);
  });

  it("refuses another site's page, even with a good signature", async () => {
    const { signer, draft, send, port } = await startWithSigner();
    expect(await send(await signer.sign(draft("PUT", { origin: "https://example.org" })))).toBe("AccessDenied");
    expect(await send(await signer.sign(draft("PUT", { host: `example.org:${port}` })))).toBe("AccessDenied");
    expect(await send(await signer.sign(draft("PUT", { host: `localhost:${port}` })))).toBe(200);
  });

  it("honours a presigned URL for its own key and time only", async () => {
    const { presign } = await startWithSigner();
    expect((await fetch(await presign("PUT"), { method: "PUT", body: "text" })).status).toBe(200);
    const url = await presign("GET");
    expect(await (await fetch(url)).text()).toBe("text");
    expect((await fetch(url.replace("/a?", "/b?"))).status).toBe(403);
    expect((await fetch(await presign("GET", new Date(Date.now() - 601_000)))).status).toBe(403);
  });

  it("refuses a body other than the one that was signed", async () => {
    const { signer, draft, send } = await startWithSigner();
    const signed = await signer.sign(draft("PUT", { "x-amz-content-sha256": "0".repeat(64) }));
    expect(await send(signed, "text")).toBe("XAmzContentSHA256Mismatch");
  });

  it.each([
    ["4\r\ntext\r\n0\r\nx-amz-checksum-crc32:O4unxw==\r\n\r\n", 200],
    ["4\r\ntest\r\n0\r\nx-amz-checksum-crc32:O4unxw==\r\n\r\n", "BadDigest"],
    ["4\r\ntext\r\n0\r\n\r\n", "BadDigest"],
    ["4\r\ntext\r\n", "IncompleteBody"],
    ["5\r\ntexts\r\n0\r\n\r\n", "IncompleteBody"],
  ])("answers the chunked body %j with %s", async (body, outcome) => {
    const { signer, draft, send } = await startWithSigner();
    const headers = {
      "x-amz-content-sha256": "STREAMING-UNSIGNED-PAYLOAD-TRAILER",
      "x-amz-decoded-content-length": "4",
      "x-amz-trailer": "x-amz-checksum-crc32",
    };
    expect(await send(await signer.sign(draft("PUT", headers)), body)).toBe(outcome);
  });

  it("checks the signature of each chunk", async () => {
    const { signer, draft, send, stored } = await startWithSigner();
    const signingDate = new Date();
    const headers = {
      "x-amz-content-sha256": "STREAMING-AWS4-HMAC-SHA256-PAYLOAD",
      "x-amz-decoded-content-length": "4",
    };
    const signed = await signer.sign(draft("PUT", headers), { signingDate });
    let priorSignature = signed.headers.authorization?.slice(-64) ?? "";
    let body = "";
    for (const chunk of ["te", "xt", ""]) {
      const event = { headers: Buffer.of(), payload: Buffer.from(chunk) };
      priorSignature = await signer.sign(event, { signingDate, priorSignature });
      body += `${chunk.length};chunk-signature=${priorSignature}\r\n${chunk}\r\n`;
    }
    expect(await send(signed, body)).toBe(200);
    expect(await send(signed, body.replace("\nxt", "\nst"))).toBe("SignatureDoesNotMatch");
    expect(await stored()).toBe("text");
  });
});
