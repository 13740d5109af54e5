// Where the review API lies in the HTTP API. IAM grants by path, so the path says what its caller may do.
export const VIEWER_ROUTE = "/iam/viewer";
export const ADMIN_ROUTE = "/iam/admin";

/** The embedded gate's token is any local admin's. This header says which, percent-encoded. */
export const LOCAL_NAME_HEADER = "x-smartrun-as";
