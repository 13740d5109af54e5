import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ContractError, type ContractFile } from "../contract/sources.ts";
import { decodeText } from "../manifest/text.ts";

/** Editors and macOS leave hidden files with the same endings. */
const CONTRACT_NAME = /^[^.].*\.(ya?ml|json)$/is;

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "it does not exist",
  ENOTDIR: "it is not a folder",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
};

/** The contracts that lie directly in a folder, each under its file's name, in order. */
export function readContractFiles(directory: string): ContractFile[] {
  return explained(`The contracts folder ${directory}`, () => readdirSync(directory))
    .filter((name) => CONTRACT_NAME.test(name))
    .sort()
    .map((name) => ({ ...readContractFile(join(directory, name)), name }));
}

export function readContractFile(path: string): ContractFile {
  return { name: path, text: decodeText(explained(`The contract ${path}`, () => readFileSync(path))) };
}

function explained<T>(subject: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Error && "code" in error)) throw error;
    const cause = CAUSES[String(error.code)] ?? error.message;
    throw new ContractError(`${subject} cannot be read: ${cause}. Check the path.`, { cause: error });
  }
}
