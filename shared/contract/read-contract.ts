import type { z } from "zod";
import { type Document, type DocumentPath, MalformedError, type Place } from "../manifest/document.ts";
import { parseYaml } from "../manifest/yaml-document.ts";
import { Contract } from "./contract.ts";

const MAX_CHARACTERS = 1024 * 1024;

export interface ContractFile {
  readonly name: string;
  readonly text: string;
}

export interface ContractOptions {
  /** Whether `http://127.0.0.1` may be an origin, as it may in the embedded gate. */
  readonly allowLoopback: boolean;
}

export type ContractReading =
  | { readonly contract: Contract /** As `file:line:column`. */; where(path: DocumentPath): string }
  | { readonly problems: string[] };

export function readContract({ name, text }: ContractFile, options: ContractOptions): ContractReading {
  const at = (place: Place | undefined) => (place ? `${name}:${place.line}:${place.column ?? 1}` : name);
  if (text.length > MAX_CHARACTERS)
    return { problems: [`${name}: it is larger than the 1 MiB that a contract may be`] };

  let document: Document;
  try {
    // JSON is YAML too.
    document = parseYaml(text);
  } catch (error) {
    if (error instanceof MalformedError) return { problems: [`${at(error.place)}: ${error.message}`] };
    throw error;
  }
  if (document.value === null) return { problems: [`${name}: it is empty; a contract needs at least "source: NAME"`] };

  const where = (path: DocumentPath) => at(document.placeOf(path));
  const parsed = Contract.safeParse(document.value);
  const problems = parsed.success ? loopbackProblems(parsed.data, options) : parsed.error.issues.flatMap(describe);
  if (parsed.success && problems.length === 0) return { contract: parsed.data, where };
  const lineOf = ({ path }: Problem) => document.placeOf(path).line;
  return {
    problems: problems.sort((a, b) => lineOf(a) - lineOf(b)).map(({ path, cause }) => `${where(path)}: ${cause}`),
  };
}

interface Problem {
  readonly path: DocumentPath;
  readonly cause: string;
}

function describe(issue: z.core.$ZodIssue): Problem[] {
  const { path, message } = issue;
  if (issue.code === "unrecognized_keys") {
    const causes = message.split("\n");
    return issue.keys.map((key, index) => ({ path: [...path, key], cause: causes[index] ?? message }));
  }
  const subject = path.filter((step) => typeof step === "string").join(".") || "a contract";
  return [{ path, cause: `${subject} ${message}` }];
}

function loopbackProblems({ refetch }: Contract, { allowLoopback }: ContractOptions): Problem[] {
  if (allowLoopback || !refetch) return [];
  const cause = "refetch.origins must use https; http://127.0.0.1 is for the embedded gate only";
  return refetch.origins.flatMap((origin, index) =>
    new URL(origin).protocol === "https:" ? [] : [{ path: ["refetch", "origins", index], cause }],
  );
}
