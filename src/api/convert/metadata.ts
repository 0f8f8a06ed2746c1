// Which of the source's metadata goes into a safetensors header.
import type { Notes } from '../../convert/notes';
import type { Metadata } from '../../core/model/metadata';
import { fail } from '../../core/model/problem';
import { quotedList } from '../../core/text/humanize';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import type { ConvertRequest } from './options';

/** A safetensors header was written to be read by all. Other metadata may hold a trainer's keys and private paths. */
export function hasPublicMetadata({ found }: OpenCheckpoint): boolean {
  return found.format.id === 'safetensors';
}

export function keptMetadata(
  checkpoint: OpenCheckpoint,
  metadata: Metadata,
  { keepMetadata = [], dropMetadata = [] }: ConvertRequest,
  notes: Notes,
): Metadata {
  if (keepMetadata.length > 0 && dropMetadata.includes('*'))
    fail('bad-option', 'You cannot both keep a metadata key and drop all metadata.');
  const absent = keepMetadata.filter((key) => key !== '*' && !Object.hasOwn(metadata, key));
  if (absent.length > 0) notes.add('warning', `The metadata has no ${quotedList(absent)} to keep.`);
  // The writer leaves out what is dropped, and says so.
  const named = new Set([...keepMetadata, ...dropMetadata]);
  if (hasPublicMetadata(checkpoint) || named.has('*')) return metadata;
  const left = Object.keys(metadata).filter((key) => !named.has(key));
  if (left.length > 0) {
    const advice = 'To keep a key, add --keep-metadata KEY, or tick it in the dialog.';
    notes.add('change', `Metadata may be private, and is not copied: ${quotedList(left)}. ${advice}`);
  }
  return Object.fromEntries(Object.entries(metadata).filter(([key]) => named.has(key)));
}
