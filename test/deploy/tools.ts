import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import type { Defer } from "../e2e/target.ts";

export const ROOT = path.resolve(import.meta.dirname, "../..");

const TOOLS = { python: "conda/bin/python", minio: "conda/bin/minio", node24: "node/node_modules/node/bin/node" };

export function tool(name: keyof typeof TOOLS): string {
  const program = path.join(ROOT, ".tools", TOOLS[name]);
  if (!existsSync(program)) throw new Error(`${program} is missing. Run .ci/install-tools.`);
  return program;
}

export async function workFolder(defer: Defer): Promise<string> {
  const folder = await mkdtemp(path.join(tmpdir(), "smartrun-deploy-"));
  defer(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

export const DUMMY_ACCOUNT = {
  region: "us-east-1",
  credentials: { accessKeyId: "test", secretAccessKey: "testtest" },
};

/** A whole environment, with none of the user's variables or profiles, so that no call can reach a real account. */
export function isolatedEnvironment(home: string, variables = {}) {
  return {
    PATH: process.env.PATH,
    HOME: home,
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_ACCESS_KEY_ID: DUMMY_ACCOUNT.credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: DUMMY_ACCOUNT.credentials.secretAccessKey,
    AWS_REGION: DUMMY_ACCOUNT.region,
    CDK_DISABLE_CLI_TELEMETRY: "true",
    CDK_DISABLE_VERSION_CHECK: "true",
    ...variables,
  };
}

function launch(program, words, options) {
  const child = spawn(program, words, { ...options, stdio: ["pipe", "pipe", "pipe"] });
  const printed = { text: "" };
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      printed.text += text;
    });
  }
  return { child, printed, ended: once(child, "close") };
}

/** Gives what the program printed, or throws it if the program failed. */
export async function run(program: string, words: string[], options = {}): Promise<string> {
  const { child, printed, ended } = launch(program, words, options);
  child.stdin.end();
  const [status] = await ended;
  if (status !== 0) throw new Error(`${[program, ...words].join(" ")} ended with ${status}:\n${printed.text}`);
  return printed.text;
}

/** Starts a server that picks its own port, and waits until it has printed its URL, which `announcement` captures. */
export async function serve(defer: Defer, program: string, words: string[], { announcement, ...options }) {
  const { child, printed, ended } = launch(program, words, options);
  defer(async () => {
    child.kill("SIGKILL");
    await ended;
  });
  const url = await new Promise<string>((resolve, reject) => {
    function look() {
      const found = announcement.exec(printed.text)?.[1];
      if (!found) return;
      for (const stream of [child.stdout, child.stderr]) stream.off("data", look);
      resolve(found);
    }
    for (const stream of [child.stdout, child.stderr]) stream.on("data", look);
    ended.then(() => reject(new Error(`${program} ended before it listened:\n${printed.text}`)), reject);
  });
  return { url, output: () => printed.text };
}
