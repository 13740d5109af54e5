/** Where the review API lies in the HTTP API. IAM grants by path, so the path says what its caller may do. */
export const VIEWER_ROUTE = "/iam/viewer";
