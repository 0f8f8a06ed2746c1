import type { ByteRange } from '../io/byte-source';

export type RegionKind = 'header' | 'tensor' | 'records' | 'padding' | 'unused' | 'damage';

export interface Region extends ByteRange {
  kind: RegionKind;
  label: string;
}

export interface CheckpointFile {
  path: string;
  size: number;
  /** What the file is to its checkpoint: "descriptor", "shard 2 of 3". */
  role: string;
  /** What the bytes outside all regions and slices are. */
  rest: RegionKind;
  /** Parts other than the tensors' slices. */
  regions?: Region[];
}
