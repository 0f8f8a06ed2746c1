import type { TensorPlan } from '../../convert/plan';
import type { Metadata } from '../../core/model/metadata';
import type { OutputPlan } from '../../core/model/output';
import type { Ranges, RecordSet } from '../../core/model/records';
import type { Tool } from '../../formats/writer';
import type { RoundedWeight } from '../lora/rounding';
import type { Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import type { FileOrigin } from '../open/origin';
import type { Scheduler } from '../scheduler/scheduler';

export interface Plan extends OutputPlan {
  /** The tensors that are read, which must have been scanned first. */
  entries: Entry[];
  /** Those that are read from the other checkpoints. */
  otherEntries?: [OpenCheckpoint, Entry[]][];
  /** The source as it is written, which for a training layout has other names. */
  model?: OpenCheckpoint;
  written?: TensorPlan['written'];
  /** Computes the tensors. Within its `withWorkers` it uses every core. */
  scheduler?: Scheduler;
  /** What leaving out the optimizer's state would save. */
  optimizerBytes?: number;
  /** What is read besides the checkpoint's own files. */
  origins?: FileOrigin[];
  /** What the merged model's config must say. */
  settings?: Metadata;
  /** The updated weights that are written in a narrow type. */
  rounded?: RoundedWeight[];
  /** How many records are taken. */
  records?: number;
  /** The records that are copied. */
  copied?: { records: RecordSet; ranges: Ranges } & Pick<ReturnType<Tool['plan']>, 'compared'>;
}
