import { existsSync } from "node:fs";
import { Command, Option } from "commander";
import { UsageError } from "../io.ts";
import type { Connection } from "./connection.ts";
import { localConnection } from "./local-connection.ts";
import { shellWord } from "./shell-word.ts";
import { parseName } from "./statements.ts";

const DEFAULT_FOLDER = ".smartrun";

export interface GateOptions {
  readonly local?: string;
  readonly stack?: string;
  readonly as?: string;
  readonly json?: boolean;
}

/** A command that needs a running gate. */
export function gateCommand(name: string): Command {
  return new Command(name)
    .addOption(
      new Option("--local <dir>", `the embedded gate's data folder (default: ${DEFAULT_FOLDER})`).conflicts("stack"),
    )
    .option("--stack <name>", "the gate's CloudFormation stack on AWS")
    .addOption(new Option("--as <name>", "who you are, to the embedded gate").argParser(parseName).conflicts("stack"))
    .option("--json", "print one JSON document");
}

export function chosenGate({ local, stack }: GateOptions): { stack: string } | { folder: string } {
  // An unset shell variable must not pick another gate.
  if (local === "" || stack === "") throw new UsageError(`--${local === "" ? "local" : "stack"} needs a value.`);
  if (stack !== undefined) return { stack };
  if (local === undefined && !existsSync(DEFAULT_FOLDER)) {
    throw new UsageError(
      `Say which gate to ask: --local DIR or --stack NAME. To start one here: smartrun local --data ${DEFAULT_FOLDER}`,
    );
  }
  return { folder: local ?? DEFAULT_FOLDER };
}

export async function connectionTo(options: GateOptions): Promise<Connection> {
  const gate = chosenGate(options);
  if ("folder" in gate) return localConnection(gate.folder, options.as);
  const { awsConnection } = await import("./aws-connection.ts");
  return awsConnection(gate.stack);
}

/** A command to suggest, aimed at the same gate. */
export function suggestion(words: readonly string[], { local, stack }: GateOptions): string {
  const gate = [...(local === undefined ? [] : ["--local", local]), ...(stack === undefined ? [] : ["--stack", stack])];
  return ["smartrun", ...words, ...gate].map(shellWord).join(" ");
}
