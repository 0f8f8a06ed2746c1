// What the two kinds of file say. https://github.com/deepspeedai/DeepSpeed/blob/master/deepspeed/utils/zero_to_fp32.py
import { isCount, PyObject, type PyValue } from '../../../codecs/pickle/values';
import { checkedShape, type Shape } from '../../../core/model/box';
import { checkLimit } from '../../../core/model/limits';
import { fail } from '../../../core/model/problem';
import type { Archive } from '../archive';
import type { RankFile } from '../save/ranks';
import { savedTensor, sizes, type View } from '../saved-tensor';

export type Parameter = [name: string, shape: Shape];

export interface OptimizerState {
  archive: Archive;
  /** Stage 3 cuts each parameter by itself. Stages 1 and 2 cut each group as a whole. */
  isStage3: boolean;
  ranks: number;
  /** This rank's float32 vectors. */
  vectors: View[];
}

export interface ModelState {
  archive: Archive;
  step: PyValue | undefined;
  groups: Parameter[][];
  frozen: Parameter[];
  fragments: Map<string, View>;
  /** From an alias to the parameter that it stands for. */
  shared: [alias: string, source: string][];
}

function entriesOf(dict: PyValue | undefined): [string, PyValue][] {
  const entries = dict instanceof Map ? [...dict] : [];
  return entries.filter((entry): entry is [string, PyValue] => typeof entry[0] === 'string');
}

export function field(dict: PyValue | undefined, key: string): PyValue | undefined {
  return dict instanceof Map ? dict.get(key) : undefined;
}

function refuse(file: string, why: string): never {
  return fail('unsupported', `${file} ${why}, so its ranks are not joined. Each file still opens by itself.`, { file });
}

export function optimizerState({ archive, pickle }: RankFile): OptimizerState {
  const { file } = archive;
  const state = field(pickle.value, 'optimizer_state_dict');
  const ofStage3 = field(state, 'fp32_flat_groups');
  const listed = ofStage3 ?? field(state, 'single_partition_of_fp32_groups');
  const vectors = Array.isArray(listed) ? listed.map((value) => savedTensor(value, file)) : [undefined];
  if (
    !vectors.every((view): view is View => view?.kind === 'view' && view.shape.length === 1 && view.dtype === 'float32')
  )
    return refuse(file, 'has no float32 vectors of parameters');
  const count = field(state, 'partition_count');
  const [ranks, ...others] = Array.isArray(count) ? count : [count];
  if (!isCount(ranks) || ranks === 0) return refuse(file, 'does not say how many ranks there are');
  if (others.some((other) => other !== ranks)) refuse(file, 'cuts its groups among different ranks, as for experts');
  checkLimit('shards', ranks, file);
  return { archive, isStage3: ofStage3 !== undefined, ranks, vectors };
}

export function modelState({ archive, pickle: { value } }: RankFile): ModelState {
  const { file } = archive;
  const parameters = (dict: PyValue | undefined): Parameter[] =>
    entriesOf(dict).map(([name, size]) => {
      const shape = sizes(size instanceof PyObject ? size.args[0] : size, file);
      return [name, checkedShape(shape ?? refuse(file, `gives "${name}" no shape`), `Tensor "${name}" of ${file}`)];
    });
  const groups = field(value, 'param_shapes');
  if (!Array.isArray(groups)) return refuse(file, 'has no list of param_shapes');
  const fragments = entriesOf(field(value, 'frozen_param_fragments')).flatMap(([name, fragment]): [string, View][] => {
    const view = savedTensor(fragment, file);
    return view?.kind === 'view' ? [[name, view]] : [];
  });
  return {
    archive,
    step: field(value, 'global_steps'),
    groups: groups.map(parameters),
    frozen: parameters(field(value, 'frozen_param_shapes')),
    fragments: new Map(fragments),
    shared: entriesOf(field(value, 'shared_params')).filter(
      (pair): pair is [string, string] => typeof pair[1] === 'string',
    ),
  };
}
