import { strToU8, zipSync } from "fflate";

const RELATIONSHIP = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

export function sheetXml(rows) {
  const cell = (value, address) =>
    typeof value === "number"
      ? `<c r="${address}"><v>${value}</v></c>`
      : `<c r="${address}" t="inlineStr"><is><t>${value.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</t></is></c>`;
  const row = (values, index) =>
    `<row r="${index + 1}">${values.map((value, column) => cell(value, `${"ABCDEFGH"[column]}${index + 1}`)).join("")}</row>`;
  return rows.map(row).join("");
}

/** The least .xlsx that holds these sheets, each given as rows or as their XML. */
export function workbook(...sheets) {
  const each = (write) => sheets.map((_, index) => write(index + 1)).join("");
  const parts = {
    "xl/workbook.xml": `<workbook xmlns:r="${RELATIONSHIP}"><sheets>${each((n) => `<sheet name="S${n}" sheetId="${n}" r:id="r${n}"/>`)}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${each((n) => `<Relationship Id="r${n}" Type="${RELATIONSHIP}/worksheet" Target="worksheets/sheet${n}.xml"/>`)}</Relationships>`,
  };
  for (const [index, sheet] of sheets.entries()) {
    const xml = typeof sheet === "string" ? sheet : sheetXml(sheet);
    parts[`xl/worksheets/sheet${index + 1}.xml`] = `<worksheet><sheetData>${xml}</sheetData></worksheet>`;
  }
  const files = Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)]));
  return Buffer.from(zipSync(files, { level: 1, mtime: "2026-01-01" }));
}
