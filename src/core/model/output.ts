/** A file that is planned, and can then be written as a stream. */
export interface OutputFile {
  /** A file name, which may begin with a subfolder. */
  name: string;
  size: number;
  /** The size depends on the values, which planning does not read. */
  estimated?: boolean;
  /** A chunk is valid only until the next is asked for. Files are written once each, in order. */
  bytes(): AsyncIterable<Uint8Array>;
}

export function memoryFile(name: string, content: Uint8Array): OutputFile {
  return {
    name,
    size: content.length,
    async *bytes() {
      yield content;
    },
  };
}

/**
 * Something that the output will not have (`loss`), that was asked for and is not done (`warning`), that it will have
 * otherwise (`change`), or that is worth knowing.
 */
export interface Note {
  kind: 'loss' | 'warning' | 'change' | 'info';
  /** Says what and why. */
  message: string;
  /** The source tensors that it is about. */
  tensors?: string[];
  /** Options that would do what was probably meant. */
  remedy?: { label: string; options: Record<string, string | boolean> };
}

/** What a conversion will write. Making one reads no values, so the dialog can plan anew at every keystroke. */
export interface OutputPlan {
  files: OutputFile[];
  notes: Note[];
  /** What only the writing could tell. */
  afterwards?: () => Note[];
  /** How many of the chosen records the writing has passed over. */
  recordsLeftOut?: () => number;
}
