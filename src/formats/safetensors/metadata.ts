import type { Metadata } from '../../core/model/metadata';
import type { Note } from '../../core/model/output';
import { fail } from '../../core/model/problem';
import { quotedList, byteSize, listed } from '../../core/text/humanize';
import type { Parsed } from '../writer';
import type { OPTIONS } from './options';

/** Every shard repeats the metadata, and every loader parses it, so a vocabulary does not belong there. */
const MAX_METADATA_LENGTH = 1_000_000;
/** PyTorch's distributed checkpoints say with these where a file's pieces belong. */
const OF_SHARDS = ['DCP_SHARDING_INFO', 'DCP_VERSION'];

/** The header's metadata: the source's as text, with the user's edits. */
export function headerMetadata(
  metadata: Metadata,
  { dropMetadata = [], setMetadata = new Map() }: Parsed<typeof OPTIONS>,
): { strings: Record<string, string>; notes: Note[] } {
  const isDropped = (key: string): boolean => dropMetadata.includes(key) || dropMetadata.includes('*');
  const keys = Object.keys(metadata);
  const { kept, notes } = asStrings(
    Object.fromEntries(Object.entries(metadata).filter(([key]) => !isDropped(key) && !setMetadata.has(key))),
  );
  const note = (kind: Note['kind'], about: string[], message: (names: string) => string): void => {
    if (about.length > 0) notes.push({ kind, message: message(quotedList(about)) });
  };
  for (const [key, value] of setMetadata) {
    if (OF_SHARDS.includes(key)) fail('bad-option', `"${key}" would mark the output as one rank's pieces.`);
    kept.set(key, value);
  }
  const dropped = keys.filter((key) => isDropped(key) && !kept.has(key));
  const absent = dropMetadata.filter((key) => key !== '*' && !keys.includes(key));
  note('change', dropped, (names) => `Left out of the metadata: ${names}.`);
  note('change', [...setMetadata.keys()], (names) => `Set in the metadata: ${names}.`);
  note('warning', absent, (names) => `The metadata has no ${names} to leave out.`);
  if (dropMetadata.includes('format') && !setMetadata.has('format'))
    notes.push({ kind: 'info', message: 'The metadata still has "format": "pt", which loaders look for.' });
  return { strings: Object.fromEntries(kept), notes };
}

function asStrings(metadata: Metadata): { kept: Map<string, string>; notes: Note[] } {
  // Transformers refuses a file whose metadata names no format, or one that it does not know.
  const kept = new Map([['format', 'pt']]);
  const notes: Note[] = [];
  const encoded: string[] = [];
  const dropped: string[] = [];
  let room = MAX_METADATA_LENGTH;
  for (const [given, value] of Object.entries(metadata)) {
    // This one is from a shard index, and describes the old files.
    if (given === 'total_size' && typeof value === 'number') continue;
    if (OF_SHARDS.includes(given)) {
      notes.push({
        kind: 'change',
        message: `The metadata's "${given}" is left out: it would mark the output as one rank's pieces.`,
      });
      continue;
    }
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    let key = given;
    if (given === 'format' && text !== 'pt') {
      do key = `source_${key}`;
      while (Object.hasOwn(metadata, key));
      notes.push({
        kind: 'change',
        message: `The metadata's "format" is "pt", which loaders look for. The source's value moves to "${key}".`,
      });
    }
    if (key.length + text.length > room) {
      dropped.push(`"${key}"`);
      continue;
    }
    room -= key.length + text.length;
    kept.set(key, text);
    if (typeof value !== 'string') encoded.push(`"${key}"`);
  }
  if (encoded.length > 0) {
    notes.push({
      kind: 'info',
      message: `safetensors metadata holds only text, so it has JSON for ${listed(encoded, 4)}.`,
    });
  }
  if (dropped.length > 0) {
    const message = `Metadata is copied up to ${byteSize(MAX_METADATA_LENGTH)}, which leaves out ${listed(dropped, 4)}.`;
    notes.push({ kind: 'loss', message });
  }
  return { kept, notes };
}
