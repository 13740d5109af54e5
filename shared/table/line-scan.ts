import { CR, isBlank, LF } from "./ascii.ts";
import { type Count, MAX_RECORD_BYTES, TOO_LONG } from "./counting.ts";

/** A count of the lines that are not blank, part of the way through. */
export interface LineScan {
  readonly kind: "lines";
  /** CR only in a file that has no LF at its start: elsewhere a CR is white space inside a record. */
  readonly lineEnd: number;
  lines: number;
  filled: boolean;
  /** Where the current record began, from the next chunk's start. */
  recordStart: number;
  /** The current record has passed the limit, and the scan has stopped. */
  tooLong: boolean;
}

export function startLineScan(head: string): LineScan {
  const lineEnd = !head.includes("\n") && /[}\]][ \t]*\r+[ \t]*[{[]/.test(head) ? CR : LF;
  return { kind: "lines", lineEnd, lines: 0, filled: false, recordStart: 0, tooLong: false };
}

export function scanLines(scan: LineScan, chunk: Uint8Array): void {
  if (scan.tooLong) return;
  // Buffer's indexOf is memchr; that of Uint8Array is several times slower.
  const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
  for (let at = 0; at < bytes.length; at++) {
    if (!scan.filled) {
      if (isBlank(bytes[at] ?? LF)) continue;
      scan.filled = true;
      scan.recordStart = at;
      scan.lines++;
    }
    at = bytes.indexOf(scan.lineEnd, at);
    if (at === -1 || at - scan.recordStart > MAX_RECORD_BYTES) break;
    scan.filled = false;
  }
  scan.recordStart -= bytes.length;
  scan.tooLong = scan.filled && -scan.recordStart > MAX_RECORD_BYTES;
}

export function finishLineScan(scan: LineScan): Count {
  return scan.tooLong ? { uncountable: `record ${scan.lines} ${TOO_LONG}` } : { records: scan.lines };
}
