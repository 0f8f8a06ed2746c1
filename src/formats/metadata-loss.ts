import type { Metadata } from '../core/model/metadata';
import type { Note } from '../core/model/output';
import { quotedList } from '../core/text/humanize';

/** For a writer whose `target` has no place for metadata. */
export function metadataLoss(metadata: Metadata, target: string): Note[] {
  const keys = Object.keys(metadata);
  if (keys.length === 0) return [];
  return [
    { kind: 'loss', message: `The metadata (${quotedList(keys, 4)}) is left out, as ${target} has no place for it.` },
  ];
}
