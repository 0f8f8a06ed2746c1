export const EXIT = {
  ok: 0,
  /** The command ran, and its answer is no. */
  failed: 1,
  /** Bad usage, or nothing could be opened. */
  unusable: 2,
} as const;

/** Takes a command's exit status. */
export type Finish = (status: number) => void;
