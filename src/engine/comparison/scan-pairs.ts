import { PairWatcher, type Difference } from '../../analysis/difference';
import { kindOf } from '../../core/dtype';
import type { Job } from '../../core/job';
import { isAbort } from '../../core/problem';
import { isStoredRowMajor, streamRowMajor } from '../../core/read-tensor';
import { isScannable, isWhole, type Entry, type Inspection } from '../inspection';
import { batchesOf, scanEntries } from '../scan';
import { scanTensor, storedBytes, type TensorScan } from '../scan-tensor';

interface Unmeasured {
  a: Entry;
  b: Entry;
  difference?: Difference;
}

/** Other types are compared with a knowledge of their extremes, which only a finished scan has. */
const needsNoScale = ({ tensor: { dtype } }: Entry): boolean => kindOf(dtype) === 'float' && dtype !== 'float64';

/**
 * Scans B's tensors and compares them with A's in one pass, for those pairs that allow it, so that B is read only once.
 * The pairs have one shape. Any that meets trouble is left to be compared afterwards.
 */
export async function scanPairs(inspectionOfB: Inspection, pairs: Unmeasured[], job: Job): Promise<void> {
  const fit = pairs.filter(
    ({ a, b }) => a.scanned && !b.scanned && isScannable(b) && [a, b].every((one) => isWhole(one) && needsNoScale(one)),
  );
  const byB = new Map(fit.map((pair) => [pair.b, pair]));
  for (const batch of batchesOf([...byB.keys()])) {
    const differences = new Map<Entry, Difference | undefined>();
    const scanOne = async (b: Entry): Promise<TensorScan> => {
      const a = byB.get(b)?.a.tensor;
      try {
        if (a && (await isStoredRowMajor(b.tensor))) {
          const watcher = new PairWatcher({ dtype: a.dtype, runs: streamRowMajor(a) }, b.tensor.dtype, 1);
          const scan = await scanTensor(b.tensor, job, { watch: (runs) => watcher.watch(runs) });
          differences.set(b, watcher.difference);
          await job.step(storedBytes(a));
          return scan;
        }
      } catch (thrown) {
        if (isAbort(thrown)) throw thrown;
      }
      job.expect(storedBytes(b.tensor));
      return scanTensor(b.tensor, job);
    };
    (await scanEntries(inspectionOfB, batch, scanOne)).forEach((scan, index) => {
      const b = batch[index];
      const pair = byB.get(b);
      inspectionOfB.addScan(b, scan);
      if (pair && isWhole(b)) pair.difference = differences.get(b);
    });
  }
}
