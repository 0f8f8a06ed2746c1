// Keras 3 stores `layers/dense_1/vars/0` for the first variable of the second Dense layer, whatever that is called.
// Keras 2 stores `model_weights/head/head/kernel:0`. Both are shown as `head/kernel`.
import { isJsonObject } from '../../../codecs/text/json';
import { groupBy } from '../../../core/collections';
import { kindOf } from '../../../core/model/dtype';
import type { Metadata } from '../../../core/model/metadata';
import type { Role, Tensor } from '../../../core/model/tensor';

const VARIABLE = /^(?:(.*)\/)?vars\/(\d+)$/s;
/** What a model keeps its layers under. The second is Keras 2.12's and 2.13's word. */
const LAYER_LISTS = ['layers', '_layer_checkpoint_dependencies'];
const MODELS = new Set(['Sequential', 'Functional', 'Model']);

/** By the end of a built-in layer's path, its variables. A layer that has another number of them keeps the numbers. */
const VARIABLES: [RegExp, string[][]][] = [
  [/(^|\/)(dense|einsum_dense|(depthwise_)?conv[123]d(_transpose)?)$/, [['kernel'], ['kernel', 'bias']]],
  [/(^|\/)_?(query|key|value|output)_dense$/, [['kernel'], ['kernel', 'bias']]],
  [
    /(^|\/)separable_conv[12]d$/,
    [
      ['depthwise_kernel', 'pointwise_kernel'],
      ['depthwise_kernel', 'pointwise_kernel', 'bias'],
    ],
  ],
  [
    /(^|\/)(lstm|gru|simple_rnn|conv_lstm[123]d|(for|back)ward_layer)(_\d+)?\/cell$/,
    [
      ['kernel', 'recurrent_kernel'],
      ['kernel', 'recurrent_kernel', 'bias'],
    ],
  ],
  [
    /(^|\/)batch_normalization$/,
    [
      ['moving_mean', 'moving_variance'],
      ['gamma', 'beta', 'moving_mean', 'moving_variance'],
    ],
  ],
  [/(^|\/)(layer|group)_normalization$/, [['gamma', 'beta']]],
  [/(^|\/)embedding$/, [['embeddings']]],
];

interface KerasNames {
  displayName?: string;
  variableName?: string;
  role?: Role;
}

/** Tensors that would be displayed alike keep their stored names. */
export function withKerasNames(tensors: Tensor[], attributes: Map<string, Metadata>, config: Metadata): Tensor[] {
  const saved = new SavedObjects(tensors, attributes, config);
  const names = tensors.map((tensor) => legacyNames(tensor.name, attributes) ?? saved.namesOf(tensor.name));
  const alike = groupBy(tensors.keys(), (at) => names[at]?.displayName ?? tensors[at].name);
  return tensors.map((tensor, at) => {
    const { displayName = tensor.name, variableName, role } = names[at] ?? {};
    const isNew = displayName !== tensor.name && alike.get(displayName)?.length === 1;
    return {
      ...tensor,
      ...(role && { role }),
      ...(variableName && { variableName }),
      ...(isNew && { displayName, alias: displayName }),
    };
  });
}

/** A group lists its layers in `layer_names`. Each is a group, in which a variable has its whole scoped name. */
function legacyNames(name: string, attributes: Map<string, Metadata>): KerasNames | undefined {
  // A list that is too long for one attribute is split into numbered ones.
  const lists = (group: string, key: string): boolean => [key, `${key}0`].some((own) => attributes.get(group)?.[own]);
  const parts = name.replace(/:0$/, '').split('/');
  if (parts[0] === 'optimizer_weights' && lists(parts[0], 'weight_names'))
    return { role: 'optimizer', displayName: ['optimizer', ...parts.slice(1)].join('/') };
  if (parts[0] === 'model_weights' && lists(parts[0], 'layer_names')) parts.shift();
  else if (!lists('', 'layer_names')) return undefined;
  // A layer's name may have slashes itself.
  const length = 1 + parts.findIndex((_, at) => lists(groupOf(name, parts, at + 1), 'weight_names'));
  const [layer, scoped] = [parts.slice(0, length).join('/'), `/${parts.slice(length).join('/')}`];
  const repeat = scoped.indexOf(`/${layer}/`);
  return { displayName: length > 0 && repeat >= 0 ? scoped.slice(repeat + 1) : parts.join('/') };
}

/** The path of the group that the first `length` of a name's last `parts` lead to. */
function groupOf(name: string, parts: string[], length: number): string {
  return name
    .split('/')
    .slice(0, length - parts.length || undefined)
    .join('/');
}

/** Keras on Windows once wrote backslashes between the parts of a path. */
function withSlashes(path: string): string {
  return path.replaceAll('\\', '/');
}

/** Each layer, optimizer and metric of Keras 3 is a group, with its own variables numbered in `vars`. */
class SavedObjects {
  /** By the path of their owner. */
  readonly #variables: Map<string | undefined, Tensor[]>;
  /** What the objects are called, by path. */
  readonly #names = new Map<string, string>();
  readonly #optimizers = new Set<string>();

  constructor(tensors: Tensor[], attributes: Map<string, Metadata>, config: Metadata) {
    this.#variables = groupBy(tensors, ({ name }) => VARIABLE.exec(`/${withSlashes(name)}`)?.[1]?.slice(1));
    this.#variables.delete(undefined);
    this.#addConfig('', config);
    for (const [path, { name }] of attributes)
      if (path.endsWith('/vars') && typeof name === 'string') this.#names.set(withSlashes(path.slice(0, -5)), name);
    // A compiled model has its optimizer under that word, and an optimizer's first variable counts the steps.
    for (const [path = '', variables] of this.#variables) {
      const first = variables.find(({ name }) => name.endsWith('/0'));
      const counts = first?.shape.length === 0 && kindOf(first.dtype) === 'int';
      if (counts && /(^|[/_])opt(imizer)?$/.test(path)) this.#optimizers.add(path);
    }
  }

  /** Layers are numbered within their class, in the order of the config. Older files have their names only there. */
  #addConfig(path: string, { class_name: kind, config }: Metadata): void {
    if (typeof kind !== 'string' || !MODELS.has(kind) || !isJsonObject(config) || !Array.isArray(config.layers)) return;
    const counts = new Map<string, number>();
    for (const layer of config.layers.filter(isJsonObject)) {
      const { class_name: className, module } = layer;
      if (typeof className !== 'string' || (typeof module === 'string' && module.startsWith('keras.src.ops'))) continue;
      const stem = snakeCase(className);
      const count = counts.get(stem) ?? 0;
      counts.set(stem, count + 1);
      const key = count > 0 ? `${stem}_${count}` : stem;
      const name = isJsonObject(layer.config) ? layer.config.name : undefined;
      for (const list of LAYER_LISTS) if (typeof name === 'string') this.#names.set(`${path}${list}/${key}`, name);
      this.#addConfig(`${path}layers/${key}/`, layer);
    }
  }

  namesOf(name: string): KerasNames | undefined {
    const [, path = '', number] = VARIABLE.exec(withSlashes(name)) ?? [];
    if (number === undefined) return undefined;
    const parts = path === '' ? [] : path.split('/');
    const paths = parts.map((_, at) => parts.slice(0, at + 1).join('/'));
    const isState = paths.some((above) => this.#optimizers.has(above));
    // An attribute's name is the author's. In a list, Keras makes one up from the class.
    const shown = parts.flatMap((part, at) => {
      if (LAYER_LISTS.includes(part) && at < parts.length - 1) return [];
      const isListed = at > 0 && !this.#names.has(paths[at - 1]) && !this.#variables.has(paths[at - 1]);
      return (isListed && this.#names.get(paths[at])) || part;
    });
    const own = isState ? (number === '0' ? 'iteration' : number) : this.#variableName(path, number);
    const role = isState ? 'optimizer' : parts[0] === 'metrics' ? 'bookkeeping' : undefined;
    return { displayName: [...shown, own].join('/'), variableName: [...parts, own].join('/'), role };
  }

  #variableName(path: string, number: string): string {
    const variables = this.#variables.get(path) ?? [];
    const kind = path.replace(/_\d+$/, '');
    const names = VARIABLES.find(([pattern]) => pattern.test(kind))?.[1].find(
      ({ length }) => length === variables.length,
    );
    // A quantized layer has scales among them, and a damaged one lacks some.
    const isPlain = variables.every(({ name, dtype }, at) => name.endsWith(`/${at}`) && kindOf(dtype) === 'float');
    return names && isPlain ? names[Number(number)] : number;
  }
}

/** As keras.src.utils.naming has it. */
function snakeCase(name: string): string {
  return name
    .replace(/[^\p{L}\p{N}_]+/gu, '')
    .replace(/(.)([A-Z][a-z]+)/g, '$1_$2')
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toLowerCase();
}
