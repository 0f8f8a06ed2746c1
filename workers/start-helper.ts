import { proxy, wrap } from 'comlink';
import { valueOf } from '../src/core/outcome';
import type { DroppedFile } from '../src/engine/dispatcher';
import type { CheckpointId, ScanHelper } from '../src/engine/platform';
import { crashOf } from './crash';
import type { HelperApi } from './helper.worker';

export function startHelper(files: DroppedFile[], checkpoint: CheckpointId): ScanHelper {
  const worker = new Worker(new URL('./helper.worker.ts', import.meta.url), { type: 'module' });
  const remote = wrap<HelperApi>(worker);
  const crashed = crashOf(worker);
  void remote.open(files, checkpoint);
  return {
    scan: async (tensors, onWork) => valueOf(await Promise.race([remote.scan(tensors, proxy(onWork)), crashed])),
    control: (state) => void remote.control(state),
    close: () => worker.terminate(),
  };
}
