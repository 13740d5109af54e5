import type { Count, Uncountable } from "../../table/counting.ts";
import { createChecker } from "../checker.ts";
import type { ControlLines } from "../controls/control-lines.ts";
import { judgeControls } from "../controls/judge-controls.ts";
import { startTotals, totalling } from "../controls/totals.ts";
import type { RowSink } from "../row-sink.ts";
import type { TableResult } from "../table-result.ts";
import type { TableSpec } from "../table-spec.ts";

export interface CheckedTable {
  readonly result: TableResult;
  readonly count: Count;
}

/** Where a reader sends one table: its rows to `sink`, and its control records to `controlLines`. */
export interface TableCheck {
  readonly sink: RowSink;
  readonly controlLines: ControlLines;
  /** Keeps the first fault only, since later ones follow from it. */
  stop(fault: Uncountable): void;
  hasStopped(): boolean;
  finish(): CheckedTable;
}

export function startTableCheck(spec: TableSpec): TableCheck {
  const checker = createChecker(spec);
  const totals = startTotals(spec);
  const controlLines: ControlLines = {};
  let fault: Uncountable | undefined;

  function stop(cause: Uncountable): void {
    if (fault) return;
    fault = cause;
    checker.unreadable(cause.uncountable);
  }

  const sink: RowSink = { ...checker, unreadable: (uncountable) => stop({ uncountable }) };
  return {
    sink: totals.length > 0 ? totalling(totals, sink) : sink,
    controlLines,
    stop,
    hasStopped: () => fault !== undefined,
    finish() {
      const result = checker.finish();
      if (fault) return { result, count: fault };
      const { records } = result;
      const controls = judgeControls(spec, { lines: controlLines, records, totals });
      return { result: { ...result, controls }, count: { records } };
    },
  };
}

export function hasControls({ header, trailer }: TableSpec): boolean {
  return header !== undefined || trailer !== undefined;
}

export const CONTROLS_NEED_LINES = "header and trailer records are read only in delimited and fixed-width files";
