import type { Candidate, Format } from '../../formats/format';

/** A candidate, with the format that found it. */
export interface Found extends Candidate {
  format: Format;
}
