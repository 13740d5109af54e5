import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { describe, expect, it } from "vitest";

function start(statements, env = {}) {
  const module = JSON.stringify(new URL("../../cli/process-io.ts", import.meta.url));
  const script = `import { processIo } from ${module}; const io = processIo(); ${statements}`;
  return spawn(process.execPath, ["--import", "tsx", "--input-type=module", "--eval", script], { env });
}

async function outcome(child, stdout = text(child.stdout)) {
  const [out, stderr, [status]] = await Promise.all([stdout, text(child.stderr), once(child, "close")]);
  return { stdout: out, stderr, status };
}

const MUCH_OUTPUT = `for (let n = 0; n < 4000; n++) io.out("x".repeat(999)); io.setExitCode(1);`;

describe("a process's streams", { timeout: 60_000 }, () => {
  it("deliver all of a large output before the exit", async () => {
    const { stdout, status } = await outcome(start(MUCH_OUTPUT));
    expect([stdout.length, status]).toEqual([4_000_000, 1]);
  });

  it("keep quiet, and keep the exit status, when the reader leaves early", async () => {
    const child = start(MUCH_OUTPUT);
    const leave = once(child.stdout, "data").then(() => child.stdout.destroy());
    expect(await outcome(child, leave)).toMatchObject({ stderr: "", status: 1 });
  });

  it.each([
    [{ CI: "true" }, "x\n"],
    [{ FORCE_COLOR: "1" }, "\u001b[31mx\u001b[39m\n"],
    [{ FORCE_COLOR: "1", NO_COLOR: "1" }, "x\n"],
  ])("colour a pipe only on request: %o", async (env, expected) => {
    expect((await outcome(start(`io.out(io.colors.red("x"))`, env))).stdout).toBe(expected);
  });
});
