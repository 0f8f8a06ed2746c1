import { grouped } from '../text/humanize';
import { fail } from './problem';

const MIB = 2 ** 20;

/** Bounds on what a file can make us hold or do. Each is well above real use. docs/limits.md lists them. */
export const LIMITS = {
  headerBytes: { max: 256 * MIB, unit: 'bytes of header or index' },
  itemBytes: { max: 256 * MIB, unit: 'bytes in one string, record or compressed block' },
  sortedBytes: { max: 256 * MIB, unit: 'bytes that are held to put sparse entries in order' },
  recordBytes: { max: 2 ** 32 - 1, unit: 'bytes in one TFRecord record' },
  decodedBytes: { max: 64 * MIB, unit: 'bytes in an Example that is decoded' },
  tensors: { max: 2_000_000, unit: 'tensors' },
  /** Twice as many overflow Node's usual 4 GB of heap when RecordIO is written and verified. */
  convertedTensors: { max: 500_000, unit: 'tensors in one conversion, which --filter can narrow' },
  slices: { max: 4_000_000, unit: 'slices' },
  rank: { max: 64, unit: 'dimensions' },
  values: { max: Number.MAX_SAFE_INTEGER, unit: 'values in one tensor' },
  metadataValues: { max: 10_000_000, unit: 'metadata values' },
  jsonValues: { max: 25_000_000, unit: 'values in one JSON text' },
  fields: { max: 5_000_000, unit: 'fields in one protobuf message' },
  shards: { max: 100_000, unit: 'shards' },
  nesting: { max: 200, unit: 'levels of nesting' },
  pixels: { max: 2 ** 24, unit: 'pixels' },
  coverageSteps: { max: 50_000_000, unit: 'steps to work out how slices fit together' },
  framingReads: { max: 2, unit: 'reads for each byte, to find where records begin' },
  pickleSteps: { max: 50_000_000, unit: 'steps to interpret a pickle' },
  pickleMarks: { max: 100_000, unit: 'containers that a pickle has open at once' },
  pickleSharing: { max: 2_000_000, unit: 'values that a pickle repeats by reference' },
  structureReads: { max: 16, unit: 'reads for each byte, to list an HDF5 file' },
  repeatedLinks: { max: 100_000, unit: 'further names that links give to what is already listed' },
  chunks: { max: 4_000_000, unit: 'chunks in one HDF5 file' },
  unstoredValues: { max: 2 ** 26, unit: 'values that are not stored' },
  valuesAByte: { max: 1024, unit: 'values for each stored byte' },
  chunkRatio: { max: 32_768, unit: 'values or bytes for each stored byte of a compressed chunk' },
  heldChunkBytes: { max: 256 * MIB, unit: 'bytes of decoded chunks in the cache' },
  rereads: { max: 64, unit: 'passes over the files, for tensors that share bytes' },
  deflateRatio: { max: 1032, unit: 'inflated bytes for each byte of deflate' },
  archiveMembers: { max: 2_000_000, unit: 'files in an archive' },
  archiveNesting: { max: 3, unit: 'archives within one another' },
  archiveRatio: { max: 2000, unit: 'bytes inflated from archives, for each byte that was given' },
  snappyRatio: { max: 22, unit: 'inflated bytes for each byte of Snappy' },
  selectedValues: { max: 2 ** 20, unit: 'values that are copied or drawn at once' },
  selectedBytes: { max: 64 * MIB, unit: 'bytes in a selection that is saved' },
  shownImageBytes: { max: 64 * MIB, unit: 'bytes in an image that is shown' },
} as const;

export type LimitName = keyof typeof LIMITS;

const inForce: Record<LimitName, { max: number; unit: string }> = { ...LIMITS };

export function limit(name: LimitName): number {
  return inForce[name].max;
}

export function checkLimit(name: LimitName, value: number, subject: string): void {
  const { max, unit } = inForce[name];
  if (!(value <= max)) fail('limit', `${subject} is past the limit of ${grouped(max)} ${unit}.`);
}

/** Has readers refuse, at their first count, more tensors than could be converted. For a process that does nothing else. */
export function openingToConvert<Result>(open: () => Promise<Result>): Promise<Result> {
  inForce.tensors = LIMITS.convertedTensors;
  return open().finally(() => (inForce.tensors = LIMITS.tensors));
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
  take(values: number, storedBytes: number, isChunked = false): boolean {
    const unstored = Math.max(0, values - storedBytes * limit(isChunked ? 'chunkRatio' : 'valuesAByte'));
    // A reader may give the size of the values in memory, where the file has a byte for each.
    const bytes = Math.min(values, storedBytes);
    if (unstored > this.#unstored || bytes > this.#bytes) return false;
    this.#unstored -= unstored;
    this.#bytes -= bytes;
    return true;
  }
}
