// What a tensor is for. The reader says so where the file's structure tells. Otherwise the last part of the name does,
// and a word elsewhere in the path is no evidence: `mask_decoder.0.weight` is a weight.
import { kindOf } from '../core/model/dtype';
import type { Role, Tensor } from '../core/model/tensor';
import { variablePath } from './names/tensorflow';

export type Named = Pick<Tensor, 'name' | 'alias' | 'role'>;

const TF_OPTIMIZERS = 'Adam|AdamW|Adamax|Nadam|LAMB|Momentum|RMSProp|RMSprop|Adagrad|Adadelta|Ftrl|SGD';
const TORCH_SLOTS =
  'exp_avg|exp_avg_sq|max_exp_avg_sq|exp_avg_sq_(row|col)|exp_inf|momentum_buffer|square_avg|acc_delta';
/** Ordinary words, which mean a slot only in their place. */
const PLAIN_TORCH_SLOTS = 'step|sum|grad_avg|mu_product|ax|eta|mu|prev|step_size|row_var|col_var';
const KERAS_SLOTS = 'm|v|vhat|momentum|rms|accumulator|iter|beta_[12]|decay|learning_rate';

/** Where optimizers put their state, as it shows in names once the structure has been flattened. */
const OPTIMIZER_STATE = [
  new RegExp(`/(${TF_OPTIMIZERS})(_\\d+)?$`),
  new RegExp(`^training(_\\d+)?/(${TF_OPTIMIZERS})/(.+/)?(${KERAS_SLOTS})$`),
  /(^|\/)beta[12]_power(_\d+)?$|\/adam_[mv]$|\/\.OPTIMIZER_SLOT\//,
  new RegExp(`[./](${TORCH_SLOTS})$`),
  new RegExp(`(^|[./])state[./](\\d+|.{1,500}[./](weight|bias))[./](${PLAIN_TORCH_SLOTS})$`),
  /^(opt_state|optimi[sz]er_?state(s|_dict)?)[./]/i,
];
/** A model can have a part of this name, so it counts only where the last part says nothing else. */
const OPTIMIZER_KEY = /^optimi[sz]ers?[./](?!.*\b_trainable_variables\b)/i;

/** Each is tried on the last part of a name, in snake case. */
const LAST_PARTS: [Role, RegExp][] = [
  ['mask', /(^|_)(masks?|tril|triu|causal)(_\d+)?$|^masked_bias$/],
  ['bookkeeping', /(^|_)(running|moving)_(mean|var|variance)$|(^|_)(min|max)_vals?$/],
  ['bookkeeping', /(^|_)(inv_freq|freqs(_cis|_cos|_sin)?|(cos|sin)_cached|position_ids|quant_map)$/],
  ['offset', /(^|_)(bias|biases|beta)(_|$)|^lora_(b|embedding_a)$/],
  ['weight', /(^|_)(weights?|kernels?|gamma|scales?|embeddings)$|^weight_(ih|hh|hr)(_|$)/],
];
/** Layers whose weight is zero by design until it is trained. An adapter's name or an index may follow. */
const ZERO_LAYER = /(^|[./])(lora_(B|up)(\.\w+)?|(zero_convs?|controlnet_(down_blocks|mid_block))(\.\d+)*)[./]weight$/;
/** Most names end so, and are weights unless one of the rules above finds its word in them. */
const PLAIN_WEIGHT = { ending: '.weight', unless: /lora_|zero_conv|controlnet_|OPTIMIZER_SLOT|^opt/i };
const BEST_SCORE = /(^|_)(best|kth|min|max|lowest|highest|worse|worst)(_|$)/;
const NORM = /norm|(^|_)(ln|bn|gamma)(\d|_|$)/;
const AVERAGE = /(^|_)(ema|swa|avg|averaged?|shadow)(_|$)/;

/** The name by which its role is told. */
export function pathOf({ name, alias }: Named): string {
  return variablePath(alias ?? name);
}

function partsOf(tensor: Named): string[] {
  return pathOf(tensor)
    .replace(/(?<=[a-z])(?=[A-Z])/g, '_')
    .toLowerCase()
    .split(/[./:]/);
}

function lastPartOf(tensor: Named): string {
  return partsOf(tensor).at(-1) ?? '';
}

export function roleOf(tensor: Named): Role | undefined {
  if (tensor.role) return tensor.role;
  const { name, alias = name } = tensor;
  if (alias.endsWith(PLAIN_WEIGHT.ending) && !PLAIN_WEIGHT.unless.test(alias)) return 'weight';
  const path = pathOf(tensor);
  if (OPTIMIZER_STATE.some((pattern) => pattern.test(path))) return 'optimizer';
  if (ZERO_LAYER.test(path)) return 'offset';
  const last = lastPartOf(tensor);
  return (
    LAST_PARTS.find(([, pattern]) => pattern.test(last))?.[0] ?? (OPTIMIZER_KEY.test(path) ? 'optimizer' : undefined)
  );
}

/** A tensor of no known role is taken to be learned. */
export function isLearnedRole(role: Role | undefined): boolean {
  return role === undefined || role === 'weight' || role === 'offset';
}

export function isOptimizerState(tensor: Named): boolean {
  return roleOf(tensor) === 'optimizer';
}

/** A best score or an observed bound, which is infinite until there is a first one. */
export function isBestSoFar(tensor: Named): boolean {
  return BEST_SCORE.test(lastPartOf(tensor));
}

/** Told by the tensor's own name or its layer's. */
export function isNormScale(tensor: Named): boolean {
  return partsOf(tensor)
    .slice(-2)
    .some((part) => NORM.test(part));
}

/** Whether one is filed as a moving average, under a key or a suffix that the other lacks. */
export function areAverageAndSource(a: Named, b: Named): boolean {
  const isAverage = (tensor: Named): boolean => {
    const parts = partsOf({ name: tensor.name });
    return [...parts.slice(0, 2), ...parts.slice(-1)].some((part) => AVERAGE.test(part));
  };
  return isAverage(a) !== isAverage(b);
}

/** ZeRO-3 leaves shape [0] for whatever it did not gather. Beside one such weight, the others are weights too. */
export function withPlaceholderRoles(tensors: Tensor[]): Tensor[] {
  const isPlaceholder = ({ shape, dtype }: Tensor): boolean =>
    shape[0] === 0 && shape.length === 1 && kindOf(dtype) === 'float';
  if (!tensors.some((tensor) => isPlaceholder(tensor) && roleOf(tensor) === 'weight')) return tensors;
  return tensors.map((tensor) => (isPlaceholder(tensor) && !roleOf(tensor) ? { ...tensor, role: 'weight' } : tensor));
}
