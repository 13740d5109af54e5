import type { Claim } from "../claim.ts";
import type { Entry } from "../format.ts";
import { problem } from "../lists/lines.ts";
import { looksLikeDigest } from "../lists/stated-digest.ts";
import { readCount } from "./count.ts";
import type { Layout } from "./layout.ts";
import { cellOf } from "./row-claim.ts";
import type { Row } from "./rows.ts";

const LABEL = /^((grand|sub)[ -]?)?(totals?|sum|summe|gesamt(summe)?|totaal|totale)(\s?[:(].*|\s[^./\\]*)?$/is;
const COUNTS = ["size", "records"] as const;

/** Holds a sheet's totals rows to the rows above them, which shows a row that was lost. */
export class Totals {
  readonly #layout: Layout;
  readonly #all = { size: 0, records: 0 };
  #sinceLast = { size: 0, records: 0 };

  constructor(layout: Layout) {
    this.#layout = layout;
  }

  /** A file may be called "total", but then it has a digest. */
  isTotalsRow(row: Row, path: string): boolean {
    if (row.cells.some(looksLikeDigest)) return false;
    if (LABEL.test(path)) return true;
    return path === "" && COUNTS.some((count) => cellOf(row, this.#layout, count) !== "");
  }

  add(claim: Claim): void {
    for (const count of COUNTS) {
      this.#all[count] += claim[count] ?? 0;
      this.#sinceLast[count] += claim[count] ?? 0;
    }
  }

  *check(row: Row): Iterable<Entry> {
    for (const count of COUNTS) {
      const stated = readCount(cellOf(row, this.#layout, count), this.#layout.delimiter);
      if (typeof stated !== "number" || stated === this.#all[count] || stated === this.#sinceLast[count]) continue;
      const sums = `${stated} ${count === "size" ? "bytes" : "records"}, and the rows above add up to ${this.#all[count]}`;
      yield problem(row.line, `this row names no file but a total of ${sums}`);
    }
    this.#sinceLast = { size: 0, records: 0 };
  }
}
