/** For calls with small answers. The SDK has no time-out of its own, and a stalled call would use up the invocation. */
export const CALL_LIMITS = {
  maxAttempts: 5,
  requestHandler: {
    connectionTimeout: 5_000,
    socketTimeout: 15_000,
    // The wait for a free socket counts as connecting, so the pool must hold a whole batch's calls.
    httpAgent: { maxSockets: 256 },
    httpsAgent: { maxSockets: 256 },
  },
};
