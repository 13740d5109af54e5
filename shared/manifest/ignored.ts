import { nameOf } from "./paths.ts";

const SYSTEM_FILE = /^(\.DS_Store|Thumbs\.db|ehthumbs\.db|desktop\.ini|\._.*)$/is;
const FOLDER_MARKER = /^$|_\$folder\$$/;
const UNFINISHED = /\.(filepart|partial|part|crdownload|tmp|_COPYING_)$/i;
const OFFICE_LOCK = /^(~\$|\.~lock\.)/;
/** `.NAME.` and six random characters. Six small letters are more likely a word, as in `.env.sample`. */
const RSYNC_TEMPORARY = /^\..+\.(?![a-z]{6}$)[A-Za-z0-9]{6}$/s;
const NAMES = [SYSTEM_FILE, FOLDER_MARKER, UNFINISHED, OFFICE_LOCK, RSYNC_TEMPORARY];

const WORK_FOLDER = /(^|\/)(_temporary|\.spark-staging-[^/]*|\.~tmp~|\.rsync-partial|__MACOSX)\//;

/** What systems and upload tools leave behind. It is no part of a delivery unless a manifest lists it. */
export function isIgnored(path: string): boolean {
  const name = nameOf(path);
  return WORK_FOLDER.test(path) || NAMES.some((pattern) => pattern.test(name));
}
