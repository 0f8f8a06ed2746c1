import { proxy, wrap } from 'comlink';
import type { Progress } from '../../core/io/job';
import { valueOf } from '../../core/io/call-result';
import type { DroppedFile } from '../../session/dispatcher';
import type { CheckpointId, ScanHelper } from '../platform';
import { crashOf } from './crash';
import type { HelperApi } from '../../../workers/helper.worker';

export function startHelper(checkpoints: CheckpointId<DroppedFile>[], onWork: (more: Progress) => void): ScanHelper {
  const worker = new Worker(new URL('../../../workers/helper.worker.ts', import.meta.url), { type: 'module' });
  const remote = wrap<HelperApi>(worker);
  const crashed = crashOf(worker);
  void remote.open(checkpoints, proxy(onWork));
  return {
    scan: async (tasks) => valueOf(await Promise.race([remote.scan(tasks), crashed])),
    control: (state) => void remote.control(state),
    close: () => worker.terminate(),
  };
}
