import type { Claim } from "../../manifest/claim.ts";
import { createFileReader, type RangedFile } from "../../rows/readers/file-reader.ts";
import { startTableCheck } from "../../rows/readers/table-check.ts";
import type { RowSink } from "../../rows/row-sink.ts";
import type { TableResult } from "../../rows/table-result.ts";
import type { TableSpec } from "../../rows/table-spec.ts";
import { type Progress, tracked } from "../../verify/progress.ts";

/** A payload file to learn from. */
export interface SampleFile extends RangedFile {
  /** What its manifest says, or else only its path. */
  readonly claim: Claim;
  read(): AsyncIterable<Uint8Array>;
}

type Watcher = Pick<RowSink, "columns" | "row">;

/** Checks a file with the gate's own readers. `watcher` sees what the checker sees. */
export async function readRows(
  file: SampleFile,
  spec: TableSpec,
  progress: Progress,
  watcher?: Watcher,
): Promise<TableResult> {
  const reader = createFileReader(spec, file, (adapted) => {
    const check = startTableCheck(adapted);
    if (!watcher) return check;
    const { sink } = check;
    const watched: Watcher = {
      columns(...header) {
        watcher.columns(...header);
        sink.columns(...header);
      },
      row(row) {
        watcher.row(row);
        sink.row(row);
      },
    };
    return { ...check, sink: { ...sink, ...watched } };
  });
  for await (const chunk of tracked(file.read(), progress)) await reader.update(chunk);
  return (await reader.finish()).result;
}
