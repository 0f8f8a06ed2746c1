/** One thing that a verdict rests on, or could not. */
export interface Check {
  name:
    'values' | 'checksums' | 'side-files' | 'tokenizer' | 'architecture' | 'ranks' | 'chunks' | 'dataset' | 'against';
  done: boolean;
  /** A sentence that says what was left out, and why. */
  reason?: string;
}
