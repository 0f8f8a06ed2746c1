import type { Problem } from '../core/model/problem';
import type { HubCredentials } from '../core/remote/hub-address';

/** A file, as plain data that can be sent to another thread. Only the platform that made it knows what else it has. */
export interface FileRef {
  /** Within what was opened, with forward slashes. */
  path: string;
  /** What the path is relative to: a dropped folder's name, or an address. A browser does not tell it of a lone file. */
  folder?: string;
  /** If it came with a whole folder: that folder's own path, which is '' or ends with a slash. */
  namedFolder?: string;
  modified?: number;
  /** Changes whenever the file does. Without it, the size and `modified` must do. */
  version?: string;
  /** As its publisher gives it. */
  sha256?: string;
  /** Why it may not belong with the files that it was added to. */
  doubt?: string;
  /** It was looked for and may well exist, but could not be had. It is not opened. */
  failure?: Problem;
  /** It is opened only to learn which files belong with it, so what is read will be read again. */
  provisional?: boolean;
}

/** A file from the user, or from a server. */
export interface DroppedFile extends FileRef {
  file: File | RemoteFile;
  /** For a `File` that a server gave whole. */
  url?: string;
}

export function urlOf({ file, url }: DroppedFile): string | undefined {
  return 'url' in file ? file.url : url;
}

export interface RemoteFile {
  url: string;
  /** Where its redirects led. */
  direct?: string;
  size: number;
  /** Its ETag, or else its Last-Modified. On the Hub, its commit. */
  version?: string;
  /** For a file on the Hugging Face Hub. */
  hub?: HubCredentials;
}

/** Files that the user named, and a way to ask for others beside them by path. */
export interface FileLocation<Ref extends FileRef> {
  files: Ref[];
  /** Absent where the files are all there is, as for a folder. */
  lookUp?: (path: string) => Promise<Ref | undefined>;
}
