import { Command } from "commander";
import { describe, expect, it } from "vitest";
import { UsageError } from "../../cli/io.ts";
import { ContractError } from "../../shared/contract/sources.ts";
import { capturedRun } from "./captured-run.ts";

const running = (action, words) =>
  capturedRun(
    [(io) => new Command("outer").addCommand(new Command("inner").option("--json").action(() => action(io)))],
    words,
  );
const throwing = (error) => () => Promise.reject(error);

describe("running a command", () => {
  it("keeps the exit status that the command set", async () => {
    expect(await running((io) => io.setExitCode(1), ["outer", "inner"])).toEqual({ stdout: "", stderr: "", status: 1 });
  });

  it("shows examples for --help", async () => {
    expect(await running(null, ["--help"])).toMatchObject({ status: 0, stdout: expect.stringContaining("Examples:") });
  });

  it.each([[], ["nothing"], ["outer"], ["outer", "inner", "--nothing"], ["outer", "inner", "extra"]].map((w) => [w]))(
    "exits with 2 and points to the help for %j",
    async (words) => {
      expect(await running(null, words)).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining("--help") });
    },
  );

  it("shows a usage error's message alone, made safe", async () => {
    expect(await running(throwing(new UsageError("No a\u001b[2J.\nTry b.")), ["outer", "inner"])).toEqual({
      status: 2,
      stdout: "",
      stderr: "error: No a\\u001b[2J.\nTry b.\n",
    });
  });

  it("shows an invalid contract's message alone", async () => {
    const seen = await running(throwing(new ContractError("lab.yaml:3: unknown key.")), ["outer", "inner"]);
    expect(seen).toEqual({ status: 2, stdout: "", stderr: "error: lab.yaml:3: unknown key.\n" });
  });

  it("gives no verdict, and a stack trace, for a fault of its own", async () => {
    const { status, stderr } = await running(throwing(new TypeError("broken")), ["outer", "inner"]);
    expect(status).toBe(2);
    expect(stderr).toMatch(/TypeError: broken\n\s+at /);
  });

  it("reports an error as JSON too, even when the words do not parse", async () => {
    const thrown = await running(throwing(new UsageError("No.")), ["outer", "inner", "--json"]);
    expect(JSON.parse(thrown.stdout)).toEqual({ error: { code: "usage", message: "No." } });
    const unparsed = await running(null, ["outer", "inner", "--nothing", "--json"]);
    expect(JSON.parse(unparsed.stdout)).toEqual({ error: { code: "usage", message: "unknown option '--nothing'" } });
  });

  it("never prints a second JSON document", async () => {
    const lateFailure = (io) => {
      io.json({ ready: true });
      throw new Error("later");
    };
    const { stdout, status } = await running(lateFailure, ["outer", "inner", "--json"]);
    expect([JSON.parse(stdout), status]).toEqual([{ ready: true }, 2]);
  });
});
