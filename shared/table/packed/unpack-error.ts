/** The data cannot be unpacked. The message goes on from "its gzip stream", or the like. */
export class UnpackError extends Error {}

/** The data is sound as far as it goes, and stops short of its end. */
export class EndsEarlyError extends UnpackError {}
