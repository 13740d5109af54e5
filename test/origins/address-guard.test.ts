import { describe, expect, it } from "vitest";
import { isLoopbackAddress, isPublicAddress } from "../../shared/origins/address-guard.ts";

const inEachForm = (ipv4) => [ipv4, `::ffff:${ipv4}`, `64:ff9b::${ipv4}`];

describe("the address guard", () => {
  it.each([...["93.184.216.34", "172.32.0.1", "100.128.0.1"].flatMap(inEachForm), "2606:2800:220:1::1"])(
    "takes %s as public",
    (address) => expect(isPublicAddress(address)).toBe(true),
  );

  it.each([
    ...[
      "0.0.0.0",
      "10.1.2.3",
      "100.64.0.1",
      "127.0.0.1",
      "169.254.1.1",
      "172.31.255.255",
      "192.168.0.1",
      "198.18.0.1",
      "224.0.0.1",
      "255.255.255.255",
    ].flatMap(inEachForm),
    ...["::", "::1", "fe80::1", "fe80::1%eth0", "fd00::1", "fec0::1", "ff02::1", "2001:db8::1", "4000::1"],
    ...["::ffff:a01:203", "::a01:203", "64:ff9b:1::5db8:d822", "2002:a01:203::1", "2001::1"],
    ...["", "example.org", "1572395042", "0x5d.184.216.34"],
  ])("does not take %j as public", (address) => expect(isPublicAddress(address)).toBe(false));

  it("knows loopback addresses from those that only look like them", () => {
    const addresses = ["127.0.0.1", "127.9.9.9", "::1", "::ffff:127.0.0.1", "64:ff9b::127.0.0.1", "127.example.org"];
    expect(addresses.map(isLoopbackAddress)).toEqual([true, true, true, true, false, false]);
  });
});
