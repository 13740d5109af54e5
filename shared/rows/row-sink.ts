/** One record's cells, as ranges of UTF-8 bytes with their quoting undone. A reader uses one `Row` for every record. */
export interface Row {
  bytes: Uint8Array;
  starts: Int32Array;
  /** An end before its start marks a cell that is null or left out, in a format that can tell. */
  ends: Int32Array;
  cells: number;
  /** Where the record starts. */
  line: number;
}

/** Where a format's reader sends a table. */
export interface RowSink {
  /** Before the first row. JSON Lines calls it again, with the new names last, when a record has further keys. */
  columns(names: readonly string[], line?: number): void;
  row(row: Row): void;
  /** A record that cannot be split into cells. It counts as a record, and as a failure. */
  malformed(line: number, cause: string, text: string): void;
  /** The rest of the table cannot be read. */
  unreadable(cause: string): void;
}
