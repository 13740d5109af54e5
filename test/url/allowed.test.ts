import { describe, expect, it } from "vitest";
import { isListed, withoutSecrets } from "../../shared/url/allowed.ts";

const BASE = "https://lis.example.org/exports";

describe.each([`${BASE}/`, BASE])("the origin %s", (origin) => {
  it.each([
    `${BASE}/a.csv`,
    `${BASE}/2026/03/a.csv?token=../../x#y`,
    "HTTPS://LIS.example.org:443/exports/a.csv",
    "https://lis.example.org/%65xports/a.csv",
    `${BASE}/sub/../a.csv`,
    `${BASE}/group%2Fproject/a.csv`,
    `${BASE}/r%C3%A9sultats 100%.csv`,
    `${BASE}/50%25ab.csv`,
    `${BASE}/..a..b..`,
  ])("covers %s", (url) => {
    expect(isListed(url, ["not a URL", "https://other.example.org/", origin])).toBe(true);
  });

  it.each([
    "http://lis.example.org/exports/a.csv",
    "https://lis.example.org:8443/exports/a.csv",
    "https://lis.example.org.example.net/exports/a.csv",
    "https://lis.example.org@example.net/exports/a.csv",
    "https://user:secret@lis.example.org/exports/a.csv",
    "https://lis.example.org/Exports/a.csv",
    "https://lis.example.org/",
    `${BASE}-private/a.csv`,
    `${BASE}%2Fa.csv`,
    `${BASE}/../a.csv`,
    `${BASE}/..\\a.csv`,
    `${BASE}/.\t./a.csv`,
    `${BASE}/%2e%2E/a.csv`,
    `${BASE}/..%2fa.csv`,
    `${BASE}/..%5Ca.csv`,
    `${BASE}/x%2F..%2F..%2Fa.csv`,
    `${BASE}/%252e%252e%252fa.csv`,
    `${BASE}/%25252525252e%25252525252e/a.csv`,
    `${BASE}/..;x/a.csv`,
    `${BASE}/..%20/a.csv`,
    `${BASE}/..%00/a.csv`,
    `${BASE}/%c0%ae%c0%ae/a.csv`,
    `${BASE}/．．／a.csv`,
    "/exports/a.csv",
    "",
  ])("does not cover %j", (url) => {
    expect(isListed(url, [origin])).toBe(false);
  });
});

describe("a list of origins", () => {
  it("covers nothing when it is empty", () => {
    expect(isListed(`${BASE}/a.csv`, [])).toBe(false);
  });

  it("covers a whole host when an origin has no path", () => {
    expect(isListed(`${BASE}/a.csv`, ["https://lis.example.org"])).toBe(true);
  });

  it("covers no scheme but HTTP and HTTPS", () => {
    expect(isListed("file:///exports/a.csv", ["file:///exports/"])).toBe(false);
  });
});

describe("a URL without its secrets", () => {
  it("keeps the scheme, host, port and path", () => {
    expect(withoutSecrets("https://u:secret@example.org:8443/a.csv?sig=secret#secret")).toBe(
      "https://example.org:8443/a.csv",
    );
  });

  it.each(["user:secret@example.org/a.csv", "/a.csv?sig=secret"])("keeps nothing of %s", (url) => {
    expect(withoutSecrets(url)).toBe("(an invalid URL)");
  });
});
