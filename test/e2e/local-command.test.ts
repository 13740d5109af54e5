import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { builtPath } from "../../infra/built-path.ts";
import { scratchFolder } from "../local/scratch-folder.ts";
import { clientOf, sums } from "./harness.ts";

const ORDERS = { "orders.csv": "id\n1\n" };

function smartrunLocal(data, environment = {}) {
  const words = [builtPath("cli/main.js"), "local", "--data", data, "--port", "0", "--json"];
  const child = spawn(process.execPath, words, { env: { ...process.env, ...environment } });
  const run = { stdout: "", stderr: "", exited: once(child, "close"), kill: (signal) => child.kill(signal) };
  child.stdout.on("data", (text) => (run.stdout += text));
  child.stderr.on("data", (text) => (run.stderr += text));
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await run.exited;
  });
  return run;
}

async function clientWhenReady(run) {
  await expect.poll(() => run.stdout || run.stderr).toContain("endpoints");
  return clientOf(JSON.parse(run.stdout));
}

describe("smartrun local", () => {
  it.each(["SIGINT", "SIGTERM"])("tells of a release, and stops cleanly on %s", async (signal) => {
    const data = scratchFolder();
    const run = smartrunLocal(data);
    const client = await clientWhenReady(run);
    await client.upload("erp/\u001b[2J/", { ...ORDERS, SHA256SUMS: sums(ORDERS) });
    await expect.poll(() => run.stderr).toMatch(/released +erp\/\\u001b\[2J\/SHA256SUMS/);

    run.kill(signal);
    expect(await run.exited).toEqual([0, null]);
    expect(existsSync(path.join(data, "stack.json"))).toBe(false);
  });

  it("refuses a folder that a running gate holds, and takes it once that gate was killed", async () => {
    const data = scratchFolder();
    const first = smartrunLocal(data);
    await (await clientWhenReady(first)).upload("erp/1/", ORDERS);

    const second = smartrunLocal(data);
    expect(await second.exited).toEqual([2, null]);
    expect(second.stderr).toContain(`Another gate is running in ${data}`);
    expect(existsSync(path.join(data, "stack.json"))).toBe(true);

    first.kill("SIGKILL");
    await first.exited;
    const client = await clientWhenReady(smartrunLocal(data));
    await client.upload("erp/1/", { SHA256SUMS: sums(ORDERS) });
    await client.released("erp/1/SHA256SUMS");
  });

  it("pays no heed to the user's AWS settings", async () => {
    const config = path.join(scratchFolder(), "config");
    writeFileSync(config, "[profile work]\nuse_fips_endpoint = true\nendpoint_url = http://127.0.0.1:9\n");
    const run = smartrunLocal(scratchFolder(), {
      AWS_CONFIG_FILE: config,
      AWS_PROFILE: "work",
      AWS_REGION: "eu-west-1",
      AWS_USE_DUALSTACK_ENDPOINT: "true",
      AWS_ENDPOINT_URL_S3: "http://127.0.0.1:9",
    });
    const client = await clientWhenReady(run);
    await client.upload("erp/1/", { ...ORDERS, SHA256SUMS: sums(ORDERS) });
    await client.released("erp/1/SHA256SUMS");
  });
});
