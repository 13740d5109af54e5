import { binaryKindOf, textKindOf } from "./content.ts";
import type { Count, Counting } from "./counting.ts";
import { detectEncoding, type Narrowing, narrow } from "./encoding.ts";
import { finishLineScan, type LineScan, scanLines, startLineScan } from "./line-scan.ts";
import { finishRowScan, type RowScan, scanRows, startRowScan } from "./row-scan.ts";
import { HEAD_BYTES, tableStartOf } from "./table-start.ts";

type Decided =
  | { readonly stage: "scanning"; readonly narrowing: Narrowing; readonly scan: RowScan | LineScan }
  | { readonly stage: "uncountable"; readonly cause: string };

/** Plain JSON. The head, in base64, is the file's own first bytes: guard it as you would the file. */
export type CounterState = { readonly stage: "head"; readonly head: string } | Decided;

export interface RecordCounter {
  update(chunk: Uint8Array): void;
  /** No further bytes can lead to a count. */
  hasGivenUp(): boolean;
  save(): CounterState;
  finish(): Count;
}

export function createRecordCounter(counting: Counting, saved?: CounterState): RecordCounter {
  let decided = saved?.stage === "head" ? undefined : structuredClone(saved);
  const head = saved?.stage === "head" ? [Buffer.from(saved.head, "base64")] : [];
  let headBytes = head[0]?.length ?? 0;

  return {
    update(chunk) {
      if (decided) return feed(decided, chunk);
      const taken = Buffer.from(chunk.subarray(0, HEAD_BYTES - headBytes));
      head.push(taken);
      headBytes += taken.length;
      if (headBytes < HEAD_BYTES) return;
      decided = begin(counting, Buffer.concat(head.splice(0)));
      feed(decided, chunk.subarray(taken.length));
    },
    hasGivenUp: () => decided !== undefined && (decided.stage === "uncountable" || decided.scan.tooLong),
    save: () => structuredClone(decided) ?? { stage: "head", head: Buffer.concat(head).toString("base64") },
    finish() {
      const state = decided ?? begin(counting, Buffer.concat(head));
      if (state.stage === "uncountable") return { uncountable: state.cause };
      if (state.narrowing.heldByte !== null) return { uncountable: "it ends in the middle of a UTF-16 character" };
      return state.scan.kind === "rows" ? finishRowScan(state.scan) : finishLineScan(state.scan);
    },
  };
}

function feed(state: Decided, chunk: Uint8Array): void {
  if (state.stage === "uncountable") return;
  const bytes = narrow(state.narrowing, chunk);
  if (state.scan.kind === "rows") scanRows(state.scan, bytes);
  else scanLines(state.scan, bytes);
}

/** Decides from the head how to scan, and scans the head. */
function begin({ format, dialect }: Counting, head: Buffer): Decided {
  const { encoding, markBytes } = detectEncoding(head);
  const narrowing: Narrowing = { encoding, heldByte: null };
  const bytes = narrow(narrowing, head.subarray(markBytes));
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");

  const binaryKind = binaryKindOf(text, dialect?.delimiter);
  if (binaryKind) return { stage: "uncountable", cause: `it is ${binaryKind}, not a text table` };
  if (format === "parquet") return { stage: "uncountable", cause: "it is named as Parquet, and is something else" };

  const kind = format === "unnamed" && dialect ? "delimited" : textKindOf(text, format);
  if (kind === "json-lines") {
    const scan = startLineScan(text);
    scanLines(scan, bytes);
    return { stage: "scanning", narrowing, scan };
  }
  if (kind !== "delimited") return { stage: "uncountable", cause: `it is ${kind}, not a record on each line` };

  const start = tableStartOf({ format, dialect }, text);
  if ("cause" in start) return { stage: "uncountable", cause: start.cause };
  const scan = startRowScan(start.syntax, start.headerRows, start.line);
  scanRows(scan, bytes.subarray(start.offset));
  return { stage: "scanning", narrowing, scan };
}
