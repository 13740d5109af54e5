import { join, resolve } from "node:path";
import { contractJsonSchema } from "../../shared/authoring/json-schema.ts";
import { ContractError, type ContractFile, loadContracts } from "../../shared/contract/sources.ts";
import { readContractFile, readContractFiles } from "../../shared/storage/contract-files.ts";
import { type Io, UsageError } from "../io.ts";
import { printable } from "../terminal-text.ts";
import { kindOf } from "../verify/local-paths.ts";

export interface CheckFlags {
  readonly allowLoopback?: boolean;
  readonly jsonSchema?: boolean;
  readonly json?: boolean;
}

export function runCheck(paths: readonly string[], flags: CheckFlags, io: Io): void {
  if (flags.jsonSchema) {
    if (paths.length > 0) throw new UsageError("--json-schema checks no file. Run the two apart.");
    io.json(contractJsonSchema());
    return;
  }
  const files = [...new Map(paths.flatMap(contractsAt).map((file) => [resolve(file.name), file])).values()];
  if (files.length === 0) throw new UsageError("There is no contract to check. Name a file, or a folder that has one.");

  try {
    const sources = loadContracts(files, { allowLoopback: flags.allowLoopback ?? false });
    const contracts = sources.map(({ name, prefix, contractVersion }, index) => {
      return { file: files[index]?.name, source: name, prefix, version: contractVersion };
    });
    if (flags.json) io.json({ valid: true, contracts, problems: [] });
    else
      for (const { file, source } of contracts)
        io.out(`${io.colors.green("valid")}  ${printable(`${file} (${source})`)}`);
  } catch (error) {
    if (flags.json && error instanceof ContractError) {
      const { message, problems } = error;
      io.json({ valid: false, problems: problems.map(located), error: { code: "contract-invalid", message } });
    }
    throw error;
  }
}

function contractsAt(path: string): ContractFile[] {
  if (kindOf(path) !== "folder") return [readContractFile(path)];
  return readContractFiles(path).map((file) => ({ ...file, name: join(path, file.name) }));
}

/** From `file:line:column: message`, or `file: message` for a problem of the whole file. */
function located(problem: string) {
  const { file, line, column, message } =
    /^(?<file>.*?)(:(?<line>\d+):(?<column>\d+))?: (?<message>.*)$/s.exec(problem)?.groups ?? {};
  return { file, ...(line && { line: Number(line), column: Number(column) }), message };
}
