import { grouped } from './phrases';
import { fail } from './problem';

const MIB = 2 ** 20;

/** Bounds on what a file can make us hold or do. Each is well above real use. */
const LIMITS = {
  headerBytes: { most: 256 * MIB, unit: 'bytes of header or index' },
  itemBytes: { most: 256 * MIB, unit: 'bytes in one string, record or compressed block' },
  tensors: { most: 2_000_000, unit: 'tensors' },
  rank: { most: 64, unit: 'dimensions' },
  values: { most: Number.MAX_SAFE_INTEGER, unit: 'values in one tensor' },
  metadataValues: { most: 10_000_000, unit: 'metadata values' },
  shards: { most: 100_000, unit: 'shards' },
  nesting: { most: 200, unit: 'levels of nesting' },
  pixels: { most: 2 ** 24, unit: 'pixels' },
  coverageSteps: { most: 50_000_000, unit: 'steps to work out how slices fit together' },
  pickleSteps: { most: 50_000_000, unit: 'steps to interpret a pickle' },
  pickleSharing: { most: 2_000_000, unit: 'values that a pickle repeats by reference' },
} as const;

export type LimitName = keyof typeof LIMITS;

export function limit(name: LimitName): number {
  return LIMITS[name].most;
}

export function checkLimit(name: LimitName, value: number, subject: string): void {
  const { most, unit } = LIMITS[name];
  if (!(value <= most)) fail('limit', `${subject} is past the limit of ${grouped(most)} ${unit}.`);
}

/** Sparse and broadcast tensors can claim far more values than they store; walking those would never end. */
export function claimsTooMuch(values: number, storedBytes: number): boolean {
  return values > 2 ** 28 && values > storedBytes * 1024;
}
