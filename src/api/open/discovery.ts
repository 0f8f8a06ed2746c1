import type { ByteSource } from '../../core/io/byte-source';
import type { Problem } from '../../core/model/problem';
import type { Candidate, Format, Probe } from '../../formats/format';
import type { Diagnosis } from './diagnosis';

/** A candidate, with the format that found it. */
export interface Detected extends Candidate {
  format: Format;
}

export interface Discovery {
  /** In natural order. */
  found: Detected[];
  /** Those of them that show only a part of the files that they join. */
  partialJoins: Detected[];
  /** Files that belong to no checkpoint. */
  unrecognized: Probe[];
  /** By path. Some are unrecognized, and some are where a checkpoint expects a file of its own. */
  diagnoses: Map<string, Diagnosis>;
  problems: Problem[];
  /** Files that were judged by their names alone. */
  unread: Set<ByteSource>;
  probes: Map<ByteSource, Probe>;
}
