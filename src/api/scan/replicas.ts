import { differenceOf, type Side } from '../../analysis/comparison/difference';
import type { Job } from '../../core/io/job';
import { volume } from '../../core/model/box';
import { error, toProblem, warning, type Problem } from '../../core/model/problem';
import type { Slice, Tensor } from '../../core/model/tensor';
import { streamRowMajor } from '../../core/tensor/read-tensor';
import { quotedList } from '../../core/text/humanize';
import { roleOf } from '../../models/roles';
import type { ReplicaCheck } from '../open/checks';

const RANDOM_STATE = /(^|[./_])(rng|random_states?)([./_]|$)/i;

/** Each rank rightly has its own running statistics and random state. */
function isRanksOwn(tensor: Tensor): boolean {
  return roleOf(tensor) === 'bookkeeping' || RANDOM_STATE.test(tensor.name);
}

async function agree(tensor: Tensor, slice: Slice, replica: Slice, job: Job): Promise<boolean> {
  const side = (own: Slice): Side => ({
    dtype: tensor.dtype,
    runs: streamRowMajor({ ...tensor, slices: [own] }, own, job),
  });
  const bytesEach = (slice.bytes + replica.bytes) / volume(slice.size);
  const { likeness } = await differenceOf(side(slice), side(replica), 1, (count) => job.step(count * bytesEach));
  return likeness === 'identical';
}

/** Reads both copies of each slice, which checks the replica's stored checksum too. */
export async function replicaProblems({ files: [first, file], slices }: ReplicaCheck, job: Job): Promise<Problem[]> {
  const problems: Problem[] = [];
  const differing = new Set<Tensor>();
  for (const { entry, slice, replica } of slices) {
    const { tensor } = entry;
    if (tensor.slices[slice].fault || tensor.oversized) continue;
    try {
      if (replica.fault) problems.push(replica.fault);
      else if (!(await agree(tensor, tensor.slices[slice], replica, job))) differing.add(tensor);
    } catch (thrown) {
      problems.push(toProblem(thrown, file));
    }
  }
  for (const isOwn of [false, true]) {
    const names = [...differing].filter((tensor) => isRanksOwn(tensor) === isOwn).map(({ name }) => name);
    if (names.length === 0) continue;
    const cause = isOwn
      ? 'Each rank can have its own'
      : 'They should be copies, so a file is damaged or from another save, or the ranks drifted apart';
    const message = `${first} and ${file} hold different values for ${quotedList(names)}. ${cause}. Those of ${first} are shown.`;
    problems.push((isOwn ? warning : error)('index-mismatch', message, { file, tensor: names[0] }));
  }
  return problems;
}
