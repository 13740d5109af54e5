const BLANK = /^(|-|–|—|n\/?a|null|none|unknown)$/i;
const UNIT = /\s?(bytes?|b|rows?|records?)$/i;
/** The decimals, if any, are zeros behind the other mark. Indian grouping has twos before the last three. */
const GROUPED = /^(?<whole>[1-9]\d{0,2}(?<mark>[,.\s'’_])(?:\d{2,3}\k<mark>)*\d{3})(?:(?!\k<mark>)[.,]0+)?$/;
const PLAIN = /^\+?(?<whole>\d+)(?:[.,]0+)?$/;
const SCIENTIFIC = /^(?<lead>\d)(?:[.,](?<rest>\d+))?E\+?(?<exponent>\d{1,3})$/i;

/** Nothing is claimed by it. */
export function isBlank(cell: string): boolean {
  return BLANK.test(cell);
}

export function isScientific(cell: string): boolean {
  return /^\d[.,]\d+E\+\d+$/i.test(cell);
}

export function isRounded(cell: string): boolean {
  return /^\d[\d.,]{0,20}\s?[kmgt](i?b)?$/i.test(cell);
}

/** Reads a whole number as spreadsheets show it. A problem is a predicate, as in "is not a whole number". */
export function readCount(cell: string, delimiter: string): number | { problem: string } {
  const text = cell.slice(0, 64).replace(UNIT, "");
  // Spreadsheets part cells with semicolons where a point groups thousands.
  if (/^[1-9]\d{0,2}\.000$/.test(text) && delimiter !== ";") {
    return { problem: "could have decimals or thousands; write it with digits alone" };
  }
  const { lead, rest = "", exponent } = SCIENTIFIC.exec(text)?.groups ?? {};
  if (lead && rest.length < Number(exponent)) {
    return { problem: "was rounded by a spreadsheet; format the column as a number, and export it again" };
  }
  const whole = (GROUPED.exec(text) ?? PLAIN.exec(text))?.groups?.whole?.replace(/\D/g, "");
  const count = Number(lead ? `${lead}.${rest}e${exponent}` : whole);
  return Number.isSafeInteger(count) && cell.length <= 64 ? count : { problem: "is not a whole number" };
}
