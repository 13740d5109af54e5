import { parentPort } from "node:worker_threads";
import { simulate } from "./simulate.ts";

parentPort?.on("message", async ({ seed, traced }) => {
  const lines = [];
  const result = await simulate(seed, traced ? (line) => lines.push(line) : undefined);
  parentPort?.postMessage({ seed, lines, ...result });
});
