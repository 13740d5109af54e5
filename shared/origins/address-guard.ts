import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR("2000::/3");
const NAT64 = ipaddr.IPv6.parseCIDR("64:ff9b::/96");

/** The address that a packet ends up at: for an IPv4-mapped or NAT64 form, the IPv4 address inside it. */
function destinationOf(address: string): ipaddr.IPv4 | ipaddr.IPv6 | undefined {
  if (isIP(address) === 0 || !ipaddr.isValid(address)) return undefined;
  const parsed = ipaddr.process(address);
  if (parsed instanceof ipaddr.IPv6 && parsed.match(NAT64)) return new ipaddr.IPv4(parsed.toByteArray().slice(12));
  return parsed;
}

/** True only for public unicast: never for a private, loopback, link-local, reserved or malformed address. */
export function isPublicAddress(address: string): boolean {
  const destination = destinationOf(address);
  if (destination?.range() !== "unicast") return false;
  return destination instanceof ipaddr.IPv4 || destination.match(GLOBAL_UNICAST);
}

export function isLoopbackAddress(address: string): boolean {
  return isIP(address) !== 0 && ipaddr.isValid(address) && ipaddr.process(address).range() === "loopback";
}
