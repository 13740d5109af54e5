import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { attachmentsNamed } from "../contract/read-contract.ts";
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

/** The contracts that lie directly in a folder, each under its file's name, in order. A schema that one names is none. */
export function readContractFiles(directory: string): ContractFile[] {
  const files = explained(`The contracts folder ${directory}`, () => readdirSync(directory))
    .filter((name) => CONTRACT_NAME.test(name))
    .sort()
    .map((name) => ({ ...readContractFile(join(directory, name)), name }));
  const schemas = new Set(
    files.flatMap(({ name, attachments = {} }) =>
      Object.keys(attachments)
        .map(normalize)
        .filter((path) => path !== name),
    ),
  );
  return files.filter(({ name }) => !schemas.has(name));
}

/** With the schema files that it names. One that is not there is left out, for `readContract` to report at its line. */
export function readContractFile(path: string): ContractFile {
  const text = readText("contract", path);
  const attachments = attachmentsNamed(text).flatMap((name) => {
    const location = join(dirname(path), name);
    return existsSync(location) ? [[name, readText("schema", location)] as const] : [];
  });
  return { name: path, text, ...(attachments.length > 0 && { attachments: Object.fromEntries(attachments) }) };
}

function readText(kind: string, path: string): string {
  return decodeText(explained(`The ${kind} ${path}`, () => readFileSync(path)));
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
