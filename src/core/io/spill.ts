/** A temporary file that nobody else sees, and that is gone once it is closed. */
export interface Spill {
  /** Gives the offset of the bytes, or undefined if there was no room. */
  append(bytes: Uint8Array): number | undefined;
  /** Fills `into`, or throws. */
  read(offset: number, into: Uint8Array): void;
  close(): Promise<void>;
}

/** Undefined where none can be had. */
export type OpenSpill = () => Promise<Spill | undefined>;
