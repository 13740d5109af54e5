import type { Credentials } from "./data-folder.ts";

export const REGION = "us-east-1";

/** Each setting that the SDK would otherwise take from the user's variables or profile, and that says where to go. */
export function connectionTo(endpoint: string, credentials: Credentials) {
  return {
    endpoint,
    region: REGION,
    // The SDK adds fields to the object that it is given.
    credentials: { ...credentials },
    forcePathStyle: true,
    useFipsEndpoint: false,
    useDualstackEndpoint: false,
    authSchemePreference: ["sigv4"],
    // "auto" would ask the instance metadata service.
    defaultsMode: "standard" as const,
    retryMode: "standard",
  };
}
