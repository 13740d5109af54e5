import type { Row } from "../row-sink.ts";

const MAX_UTF8_BYTES_A_UNIT = 3;

/** Puts a row together from cells that come in any order, or not as text. */
export class RowBuilder implements Row {
  bytes = Buffer.alloc(4096);
  starts = new Int32Array(0);
  ends = new Int32Array(0);
  cells = 0;
  line = 0;
  private used = 0;

  /** Every cell is null until it is set. */
  begin(line: number, cells: number): void {
    if (cells > this.starts.length) {
      this.starts = new Int32Array(cells * 2);
      this.ends = new Int32Array(cells * 2);
    }
    for (let cell = 0; cell < cells; cell++) {
      this.starts[cell] = 0;
      this.ends[cell] = -1;
    }
    this.line = line;
    this.cells = cells;
    this.used = 0;
  }

  setBytes(cell: number, source: Uint8Array, start: number, end: number): void {
    this.makeRoom(end - start);
    const { bytes } = this;
    let { used } = this;
    this.starts[cell] = used;
    for (let at = start; at < end; at++) bytes[used++] = source[at] ?? 0;
    this.ends[cell] = used;
    this.used = used;
  }

  setText(cell: number, text: string): void {
    this.makeRoom(text.length * MAX_UTF8_BYTES_A_UNIT);
    this.starts[cell] = this.used;
    this.used += this.bytes.write(text, this.used);
    this.ends[cell] = this.used;
  }

  private makeRoom(length: number): void {
    if (this.used + length <= this.bytes.length) return;
    this.bytes = Buffer.concat([this.bytes], Math.max(this.used + length, this.bytes.length * 2));
  }
}
