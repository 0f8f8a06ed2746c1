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

/**
 * From the download to the writer: a request for more, which returns a buffer that has been written. Without that reuse,
 * hundreds of MB would pile up between garbage collections.
 */
export type Demand = { spent?: ArrayBuffer } | 'cancelled';
/** The writer's answer to a request. */
export type Supply = Uint8Array<ArrayBuffer> | 'end' | 'failed';
