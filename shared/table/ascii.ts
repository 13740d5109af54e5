export const TAB = 0x09;
export const LF = 0x0a;
export const CR = 0x0d;
export const SPACE = 0x20;
/** Ends the files of DOS programs, and of `copy` on Windows. */
const CONTROL_Z = 0x1a;

export function isBlank(byte: number): boolean {
  return byte === SPACE || byte === TAB || byte === LF || byte === CR || byte === CONTROL_Z;
}
