import { CR, isBlank, LF } from "./ascii.ts";
import type { Count } from "./counting.ts";

/** A count of the lines that are not blank, part of the way through. */
export interface LineScan {
  readonly kind: "lines";
  /** CR only in a file that has no LF at its start: elsewhere a CR is white space inside a record. */
  readonly lineEnd: number;
  lines: number;
  filled: boolean;
}

export function startLineScan(head: string): LineScan {
  const lineEnd = !head.includes("\n") && /[}\]][ \t]*\r+[ \t]*[{[]/.test(head) ? CR : LF;
  return { kind: "lines", lineEnd, lines: 0, filled: false };
}

export function scanLines(scan: LineScan, chunk: Uint8Array): void {
  // Buffer's indexOf is memchr; that of Uint8Array is several times slower.
  const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
  for (let at = 0; at < bytes.length; at++) {
    if (!scan.filled) {
      if (isBlank(bytes[at] ?? LF)) continue;
      scan.filled = true;
      scan.lines++;
    }
    at = bytes.indexOf(scan.lineEnd, at);
    if (at === -1) return;
    scan.filled = false;
  }
}

export function finishLineScan(scan: LineScan): Count {
  return { records: scan.lines };
}
