import { cellText } from "../../rows/failure-log.ts";
import type { Row } from "../../rows/row-sink.ts";
import type { TableResult } from "../../rows/table-result.ts";

const HEADER_MARK = /^HDR\d*$/;
const TRAILER_MARK = /^(TRL|TRLR|TLR|TRAILER|FTR|FOOTER|EOF)\d*$/i;
const ADVICE = "give it an entry that declares any control records as header and trailer";

/** Looks for signs of header and trailer records, which a schema must not be learnt from. */
export class ControlRecordSigns {
  #trailerMarks = 0;
  #isLastMarked = false;
  #lastCells = 0;

  see(row: Row): void {
    this.#isLastMarked = TRAILER_MARK.test(cellText(row, 0).trim());
    if (this.#isLastMarked) this.#trailerMarks++;
    this.#lastCells = row.cells;
  }

  /** Why the table gives no schema, if there are such signs. */
  cause(names: readonly string[], { records, failures }: TableResult): string | undefined {
    const malformed = failures.reduce((sum, { check, count }) => sum + (check === "shape" ? count : 0), 0);
    if (HEADER_MARK.test(names[0] ?? "")) return `it seems to start with a header record; ${ADVICE}`;
    if (malformed * 2 > records)
      return `most of its rows do not fit its first, which may be a header record; ${ADVICE}`;
    const isLastAloneMarked = this.#isLastMarked && this.#trailerMarks === 1;
    const isLastAloneShort = malformed === 1 && this.#lastCells < names.length;
    if (!isLastAloneMarked && !isLastAloneShort) return undefined;
    return `it seems to end in a trailer record, or to be cut short; ${ADVICE}`;
  }
}
