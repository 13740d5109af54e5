import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { UnreadableError } from "../../shared/verify/file-tree.ts";
import { type Io, UsageError } from "../io.ts";
import { sourceIn } from "./contract-option.ts";
import { junitError, junitReport } from "./junit.ts";
import { reportLines } from "./report-text.ts";
import { verifyTarget } from "./verify-target.ts";

export interface VerifyFlags {
  readonly contract?: string;
  readonly manifest?: string;
  readonly local?: string;
  readonly junit?: string;
  readonly json?: boolean;
}

export async function runVerify(target: string, flags: VerifyFlags, io: Io): Promise<void> {
  const { junit } = flags;
  const { report, source } = await check(target, flags, io).catch((error: unknown) => {
    if (junit !== undefined) writeJunit(junit, junitError(error instanceof Error ? error.message : String(error)));
    throw error;
  });
  if (junit !== undefined) writeJunit(junit, junitReport(report));

  if (flags.json) io.json({ ...report, source: source?.name, contractVersion: source?.contractVersion });
  else for (const line of reportLines(report, io.colors)) io.out(line);
  io.setExitCode(report.verdict === "fail" ? 1 : 0);
}

async function check(target: string, { contract, manifest, local }: VerifyFlags, io: Io) {
  const source = sourceIn(contract);
  const options = { contract: source?.contract, manifest, local };
  try {
    const report = await io.withProgress("Checking", (progress) => verifyTarget(target, { ...options, progress }));
    return { report, source };
  } catch (cause) {
    if (!(cause instanceof UnreadableError)) throw cause;
    throw new UsageError(`${target} cannot be checked: ${cause.message}.`, { cause });
  }
}

function writeJunit(file: string, xml: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, xml);
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new UsageError(`The JUnit report cannot be written (${reason}). Check --junit.`, { cause });
  }
}
