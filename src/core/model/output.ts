/** A file that is planned, and can then be written as a stream. */
export interface OutputFile {
  /** A bare file name. */
  name: string;
  size: number;
  /** The size depends on the values, which planning does not read. */
  estimated?: boolean;
  /** A chunk is valid only until the next is asked for. Files are written once each, in order. */
  bytes(): AsyncIterable<Uint8Array>;
}

/** Something that the output will not have (`loss`), will have otherwise (`change`), or that is worth knowing. */
export interface Note {
  kind: 'loss' | 'change' | 'info';
  /** Says what and why. */
  message: string;
  /** The source tensors that it is about. */
  tensors?: string[];
}

/** What a conversion will write. Making one reads no values, so the dialog can plan anew at every keystroke. */
export interface OutputPlan {
  files: OutputFile[];
  notes: Note[];
  /** What only the writing could tell. */
  afterwards?: () => Note[];
}
