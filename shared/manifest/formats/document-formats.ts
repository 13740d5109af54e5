import type { DocumentFormat } from "../reading.ts";
import { cnm } from "./cnm.ts";
import { dataPackage } from "./data-package.ts";
import { dynamoDbExport } from "./dynamodb-export.ts";
import { native } from "./native.ts";
import { redshiftUnload } from "./redshift-unload.ts";
import { s3Inventory } from "./s3-inventory.ts";

/** An inventory has a native manifest's name and its list of files, and so comes before it. */
export const DOCUMENT_FORMATS: readonly DocumentFormat[] = [
  s3Inventory,
  native,
  dataPackage,
  redshiftUnload,
  dynamoDbExport,
  cnm,
];
