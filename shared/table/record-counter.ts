import { binaryKindOf, textKindOf } from "./content.ts";
import type { Count, Counting, Dialect, TableFormat } from "./counting.ts";
import { detectEncoding, type Narrowing, narrow } from "./encoding.ts";
import { detectLayout } from "./layout.ts";
import { finishLineScan, type LineScan, scanLines, startLineScan } from "./line-scan.ts";
import { finishRowScan, NONE, type RowScan, scanRows, startRowScan } from "./row-scan.ts";

/** Everything is detected from exactly this much, so that where chunks end cannot change a count. */
const HEAD_BYTES = 64 * 1024;
const USUAL_DELIMITER: Partial<Record<TableFormat, string>> = { tsv: "\t", psv: "|" };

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

  const { delimiter, quote = '"', escape: escaper, comment, skipInitialSpace = false, headerRows } = dialect ?? {};
  if ([delimiter, quote, escaper, comment].some((mark) => mark !== undefined && !isOneAsciiCharacter(mark))) {
    return { stage: "uncountable", cause: "its dialect has a delimiter or mark that is not one ASCII character" };
  }
  const layout = detectLayout(text, { stated: delimiter, usual: USUAL_DELIMITER[format] ?? "," });
  const offset = statesItsTop(dialect) ? 0 : layout.offset;
  const syntax = {
    delimiter: layout.delimiter.charCodeAt(0),
    quote: quote.charCodeAt(0),
    escape: escaper?.charCodeAt(0) ?? NONE,
    comment: comment?.charCodeAt(0) ?? NONE,
    skipInitialSpace,
  };
  const scan = startRowScan(syntax, headerRows ?? 1, text.slice(0, offset).split(/\r\n?|\n/).length);
  scanRows(scan, bytes.subarray(offset));
  return { stage: "scanning", narrowing, scan };
}

function isOneAsciiCharacter(mark: string): boolean {
  return mark.length === 1 && mark.charCodeAt(0) < 0x80;
}

/** No title is looked for where the dialect says what stands above the records, or quotes in its own way. */
function statesItsTop(dialect: Dialect | undefined): boolean {
  return (dialect?.headerRows ?? dialect?.comment ?? dialect?.quote ?? dialect?.escape) !== undefined;
}
