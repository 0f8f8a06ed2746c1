import type { CheckpointFile } from './file-layout';
import type { Metadata } from './metadata';
import type { Problem } from './problem';
import type { RecordSet } from './records';
import type { Tensor } from './tensor';

/** What every reader produces, and all that views and writers know. Making one reads indexes only. */
export interface Checkpoint {
  files: CheckpointFile[];
  /** In the order in which the file lists them. */
  tensors: Tensor[];
  metadata: Metadata;
  problems: Problem[];
  curves?: Curve[];
  records?: RecordSet;
}

/** Figures recorded during training. */
export interface Curve {
  title: string;
  xLabel: string;
  yLabel: string;
  /** Points are `[x, y]`, ascending in x. */
  series: { name: string; points: [number, number][] }[];
}
