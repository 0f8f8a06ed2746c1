// What a scan has to check besides reading each tensor. It follows from the listing alone.
import type { DeferredChecksum } from '../../core/model/deferred-checksum';
import type { Slice } from '../../core/model/tensor';
import type { Entry } from './entry';

/** A slice, by its position among its tensor's. */
export interface SliceOf {
  entry: Entry;
  slice: number;
}

interface Common {
  /** Stands for it in a saved scan. */
  key: string;
  /** How much it reads. */
  bytes: number;
}

export interface ChecksumCheck extends Common {
  checksum: DeferredChecksum;
  slices: SliceOf[];
}

/** All that one file repeats of another. */
export interface ReplicaCheck extends Common {
  files: [string, string];
  slices: (SliceOf & { replica: Slice })[];
}

export type Check = ChecksumCheck | ReplicaCheck;

/** Those that bear on the values of these tensors, or of their parts. */
export function checksOn(checks: Iterable<Check>, entries: Entry[]): Check[] {
  const own = new Set(entries.flatMap((entry) => [entry, ...(entry.recipe?.parts ?? [])]));
  return [...checks].filter(({ slices }) => slices.some(({ entry }) => own.has(entry)));
}
