import type { Entry } from '../api/open/entry';
import type { OpenCheckpoint } from '../api/open/open-checkpoint';
import type { TensorScan } from '../api/scan/scan-tensor';
import { Sources } from '../api/scheduler/sources';
import { TaskWorker } from '../api/scheduler/worker';
import { describeSource } from '../api/scheduler/worker-source';
import { Job } from '../core/io/job';
import { testPlatform } from './sessions';

/** With a `baseline`, each entry is compared with the one at its position there. */
export async function scannedByWorker(
  checkpoint: OpenCheckpoint,
  entries: Entry[],
  platform = testPlatform(),
  baseline?: OpenCheckpoint,
): Promise<TensorScan[]> {
  const sources = new Sources(baseline ? [checkpoint, baseline] : [checkpoint]);
  const worker = new TaskWorker(platform);
  worker.open(new Job(), sources.checkpoints.map(describeSource) as never);
  const others = baseline ? entries.map(({ id }) => baseline.all[id]) : [];
  const recipes = [...entries, ...others].map((entry) => sources.withPlaces(sources.recipeOf(entry)));
  const packed = entries.map(({ partOf }) => partOf !== undefined);
  const partners = new Map(others.map((_, index) => [index, entries.length + index]));
  const done = await worker.run(new Job(), 'scan', structuredClone(recipes), { packed, partners });
  if (!done) throw new Error('The worker could not open the checkpoint');
  return structuredClone(done.result) as TensorScan[];
}
