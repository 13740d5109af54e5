import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { readWiring } from "../../local/wiring.ts";
import { permissionProof } from "../permissions/permission-proof.ts";
import { recordCalls } from "../permissions/recorder.ts";
import { fetchJson, openGate, startTestGate, sums } from "./harness.ts";
import { startOrigin } from "./origin.ts";
import { endToEndSuite, suiteContracts } from "./suite.ts";

const { calls, recorded } = recordCalls(await readWiring());

endToEndSuite("the embedded gate", async (defer) => {
  const data = await mkdtemp(path.join(tmpdir(), "smartrun-test-"));
  defer(() => rm(data, { recursive: true, force: true }));
  const origin = await startOrigin("http");
  defer(origin.close);
  const { stack, stop } = await openGate({ data, contracts: suiteContracts(origin), adaptHost: recorded });
  defer(stop);

  const headers = { authorization: `Bearer ${(await readFile(path.join(data, "token"), "utf8")).trim()}` };
  const ask = (path, request) => fetchJson(stack.endpoints.console + path, headers, request);
  return { ...stack, origin, retriesQuickly: true, ask };
});

// No other target lets a test break one function.
describe("the embedded gate, with a function that S3 refuses", () => {
  const refusing = (broken) => (name, host) => {
    const { s3 } = host.connections;
    const credentials = name === broken ? { ...s3.credentials, secretAccessKey: "revoked" } : s3.credentials;
    const connections = { ...host.connections, s3: { ...s3, credentials } };
    return recorded(name, { ...host, connections, tuning: { ...host.tuning, retryMs: 1 } });
  };

  it("sends for the work again, then says that it is stuck, and does not blame the data", async () => {
    const gate = await startTestGate({ adaptHost: refusing("settle") });
    const files = { "orders.csv": "id\n1\n" };
    await gate.upload("erp/1/", { ...files, SHA256SUMS: sums(files) });

    expect(await gate.message("alerts")).toMatchObject({ type: "smartrun.delivery.stuck", data: { source: "erp" } });
    expect(await gate.versions("quarantine")).toEqual([]);
    expect(await gate.versions("verified")).toEqual([]);
  });
});

permissionProof(calls);
