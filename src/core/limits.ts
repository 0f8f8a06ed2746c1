import { grouped } from './phrases';
import { fail } from './problem';

const MIB = 2 ** 20;

/** Bounds on what a file can make us hold or do. Each is well above real use. docs/limits.md lists them. */
export const LIMITS = {
  headerBytes: { most: 256 * MIB, unit: 'bytes of header or index' },
  itemBytes: { most: 256 * MIB, unit: 'bytes in one string, record or compressed block' },
  tensors: { most: 2_000_000, unit: 'tensors' },
  slices: { most: 4_000_000, unit: 'slices' },
  rank: { most: 64, unit: 'dimensions' },
  values: { most: Number.MAX_SAFE_INTEGER, unit: 'values in one tensor' },
  metadataValues: { most: 10_000_000, unit: 'metadata values' },
  jsonValues: { most: 25_000_000, unit: 'values in one JSON text' },
  fields: { most: 5_000_000, unit: 'fields in one protobuf message' },
  shards: { most: 100_000, unit: 'shards' },
  nesting: { most: 200, unit: 'levels of nesting' },
  pixels: { most: 2 ** 24, unit: 'pixels' },
  coverageSteps: { most: 50_000_000, unit: 'steps to work out how slices fit together' },
  framingReads: { most: 2, unit: 'reads for each byte, to find where records begin' },
  pickleSteps: { most: 50_000_000, unit: 'steps to interpret a pickle' },
  pickleSharing: { most: 2_000_000, unit: 'values that a pickle repeats by reference' },
  unstoredValues: { most: 2 ** 26, unit: 'values that are not stored' },
  valuesAByte: { most: 1024, unit: 'values for each stored byte' },
  rereads: { most: 64, unit: 'passes over the files, for tensors that share bytes' },
  deflateRatio: { most: 1032, unit: 'inflated bytes for each byte of deflate' },
  snappyRatio: { most: 22, unit: 'inflated bytes for each byte of Snappy' },
  shownImageBytes: { most: 64 * MIB, unit: 'bytes in an image that is shown' },
} as const;

export type LimitName = keyof typeof LIMITS;

export function limit(name: LimitName): number {
  return LIMITS[name].most;
}

export function checkLimit(name: LimitName, value: number, subject: string): void {
  const { most, unit } = LIMITS[name];
  if (!(value <= most)) fail('limit', `${subject} is past the limit of ${grouped(most)} ${unit}.`);
}

/**
 * Sparse, broadcast and overlapping tensors can claim far more values than are stored, and walking those would never
 * end. A checkpoint's tensors share one allowance, or many that are each modest would add up.
 */
export class ValueAllowance {
  #unstored = limit('unstoredValues');
  #bytes: number;

  constructor(fileBytes: number) {
    this.#bytes = limit('unstoredValues') + fileBytes * limit('rereads');
  }

  /** Whether a tensor may be walked. One that may not takes nothing from the others. */
  take(values: number, storedBytes: number): boolean {
    const unstored = Math.max(0, values - storedBytes * limit('valuesAByte'));
    // A reader may give the size of the values in memory, where the file has a byte for each.
    const bytes = Math.min(values, storedBytes);
    if (unstored > this.#unstored || bytes > this.#bytes) return false;
    this.#unstored -= unstored;
    this.#bytes -= bytes;
    return true;
  }
}
