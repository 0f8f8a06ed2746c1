/** Where the page wants a conversion's files: in a folder that the user picked, or among the downloads. */
export type BrowserTarget = { folder: FileSystemDirectoryHandle } | { page: MessagePort };

/** What a page does for the worker that writes, which cannot start a download by itself. */
export interface Downloads {
  /** Whether `stream` will work. */
  canStream(): Promise<boolean>;
  blob(name: string, blob: Blob): Promise<void>;
  /** The download pulls its bytes through `port`. */
  stream(name: string, size: number | undefined, port: MessagePort): void;
}

/** From the download to the writer. */
export type Demand = 'more' | 'cancelled';
/** The writer's answer to `more`. */
export type Supply = Uint8Array<ArrayBuffer> | 'end' | 'failed';
