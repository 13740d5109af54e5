import { describe, expect, it } from "vitest";
import { checked, faultsOf } from "./reading.ts";

const fields = [
  { name: "id", type: "integer" },
  { name: "site", type: "string", constraints: { enum: ["Köln"] } },
  { name: "name", type: "string", constraints: { maxLength: 3 } },
];
const faults = async (row) => faultsOf(await checked(`id,site,name\n1,Köln,Zoë\n${row}\n`, { fields }));

describe("a table as people save it", () => {
  it("has a listed value whichever way its accents are stored", async () => {
    expect(await faults("2,Köln,Bo".normalize("NFD"))).toEqual([]);
  });

  it.each([
    ["2,,Zoë".normalize("NFD"), "accents are stored apart"],
    ["２,,", "full-width"],
    ["Total,,", "row of totals"],
    ["```", "code fence"],
  ])("fails %j with its cause", async (row, cause) => {
    expect((await faults(row)).map((fault) => fault.cause).join()).toContain(cause);
  });
});
