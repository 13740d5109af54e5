// These guesses decide what is printed, so they lean towards calling a column personal.

/** Anywhere in a heading. */
const PERSONAL_PARTS = new RegExp(
  [
    "name|mail|phone|mobile|addr|street|postc|postal|birth|passport|licen[cs]e|password|secret|token|iban|patient",
    "person|customer|client|employee|member|user|contact|gender|ethnic|religio|nationality|citizen|marital|salary",
    "income|wage|diagnos|disease|condition|medic|drug|insur|social|latitude|longitude|account|comment|pregnan|death",
  ].join("|"),
);
/** Only as a word of their own. */
const PERSONAL_WORDS = new Set(
  "ssn sin nin nino nhs mrn npi dob dod born age sex race zip city town tel fax ip mac lat lon lng card pan pin tax tin icd hiv note notes first last given family nom".split(
    " ",
  ),
);
const EMAIL = /[^\s@]@[^\s@]+\.[a-z]{2}/i;
/** A social security number, a telephone number, an IP address, a card number or an IBAN. */
const PERSONAL_NUMBER =
  /^(\d{3}[- .]\d{2,3}[- .]\d{4}|\+\d[\d ()-]{7,}|\(\d{3}\) ?[\d -]{7,}|\d{1,3}(\.\d{1,3}){3}|(\d{4}[ -]){3}\d{4}|[A-Z]{2}\d\d[A-Z\d ]{11,32})$/;
const MAX_TESTED_CHARACTERS = 256;

export function wordsOf(heading: string): string[] {
  return heading
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}]+/u)
    .filter(Boolean);
}

export function isPersonalHeading(heading: string): boolean {
  return PERSONAL_PARTS.test(heading.toLowerCase()) || wordsOf(heading).some((word) => PERSONAL_WORDS.has(word));
}

export function isPersonalValue(text: string): boolean {
  const start = text.slice(0, MAX_TESTED_CHARACTERS);
  return (start.includes("@") && EMAIL.test(start)) || PERSONAL_NUMBER.test(start);
}
