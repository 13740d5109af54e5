import { basename, resolve } from "node:path";
import { sourceNameFrom } from "../../shared/authoring/source-name.ts";
import type { LeftOut } from "../../shared/authoring/suggest/contract-text.ts";
import { suggestContract } from "../../shared/authoring/suggest/suggest.ts";
import { UnreadableError } from "../../shared/verify/file-tree.ts";
import { type Io, UsageError } from "../io.ts";
import type { GateOptions } from "../review/gate-options.ts";
import { printable } from "../terminal-text.ts";
import { localSamples } from "./local-samples.ts";
import { printDocument } from "./print-document.ts";
import { checkSourceFlag } from "./source-flag.ts";

const MAX_NAMED_FILES = 20;

export interface SuggestFlags extends GateOptions {
  readonly source?: string;
  readonly values: boolean;
}

export async function runSuggest(path: string | undefined, flags: SuggestFlags, io: Io): Promise<void> {
  checkSourceFlag(flags.source);
  const subject = path ?? `the releases of ${flags.source}`;
  try {
    const { files, ...options } = await samplesFor(path, flags);
    const { text, tables, leftOut } = await io.withProgress("Reading", (progress) =>
      suggestContract(files, { ...options, progress }),
    );
    if (tables.length === 0) {
      const formats = "It reads CSV, TSV, JSON Lines and Parquet, packed or not.";
      throw new UsageError(
        [`There is no table to learn from in ${subject}. ${formats}`, ...leftOutLines(leftOut)].join("\n"),
      );
    }
    if (flags.json) io.json({ text, tables, leftOut });
    else printDocument(text, io);
    for (const line of leftOutLines(leftOut)) io.err(line);
  } catch (cause) {
    if (!(cause instanceof UnreadableError)) throw cause;
    throw new UsageError(`A file in ${subject} cannot be read: ${cause.message}.`, { cause });
  }
}

async function samplesFor(path: string | undefined, flags: SuggestFlags) {
  const { source, local, stack, values } = flags;
  if (path !== undefined) {
    if ((local ?? stack) !== undefined)
      throw new UsageError("Give either a path, or --source with --local or --stack.");
    const name = source ?? sourceNameFrom(basename(resolve(path)).replace(/(?!^)\..*/s, ""));
    return { source: name, showValues: values, files: await localSamples(path) };
  }
  if (source === undefined) throw new UsageError("Give a folder, or --source NAME to learn from its releases.");
  const { releasedSamples } = await import("./released-samples.ts");
  // The source may be restricted, and its releases do not say.
  return { source, showValues: false, ...(await releasedSamples(source, flags)) };
}

function leftOutLines(leftOut: readonly LeftOut[]): string[] {
  const lines = leftOut.slice(0, MAX_NAMED_FILES).map(({ file, cause }) => printable(`Left out ${file}: ${cause}.`));
  return leftOut.length > lines.length ? [...lines, `Left out ${leftOut.length - lines.length} more.`] : lines;
}
