// What a quantization scheme is given, and what it gives back.
import { sameShape, shapeText, type Shape } from '../../core/model/box';
import { kindOf, type DType } from '../../core/model/dtype';
import type { Metadata, MetadataValue } from '../../core/model/metadata';
import { fail, ProblemError, warning } from '../../core/model/problem';
import { typeName, type Tensor } from '../../core/model/tensor';
import type { Computation } from '../../core/tensor/computed';
import { TileReader } from '../../core/tensor/tile-reader';

export interface Scheme {
  /** As people call it. */
  title: string;
  /** The values of `quant_method` that it serves. None if its tensors say all that is needed. */
  methods?: string[];
  /** The path of the module, if this is the tensor that marks one as being of this scheme. No plain `.weight` is shown. */
  marks: (tensor: Tensor, tensors: ReadonlyMap<string, Tensor>) => string | undefined;
  /** Throws a ProblemError for what is damaged or unknown. */
  open(module: Module): Decoding | Promise<Decoding>;
}

/** How one weight is computed from the parts that the scheme took. */
export interface Decoding extends Omit<Computation, 'sources'> {
  /** For the report, such as `gptq`. */
  scheme: string;
  /** For people, such as "GPTQ 4-bit". */
  precision: string;
  /** The module's path and `.weight` if absent. */
  name?: string;
}

/** The name without its ending, if it has that ending. */
export function before(ending: string, { name }: Tensor): string | undefined {
  return name.endsWith(ending) ? name.slice(0, -ending.length) : undefined;
}

export function isPositiveInteger(value: unknown): value is number {
  return Number.isSafeInteger(value) && Number(value) > 0;
}

/** Each input's group, from a stored list of them, which could name a group that there is not. */
export async function groupsIn(list: Tensor, count: number): Promise<Int32Array> {
  const groups = await new TileReader(list).words({ row: 0, rows: 1, column: 0, columns: list.shape[0] });
  const stray = groups.find((group) => group < 0 || group >= count);
  if (stray !== undefined)
    fail('corrupt', `Tensor "${list.name}" is damaged: it names group ${stray}, and there are ${count}.`);
  return groups;
}

/** A quantized layer: the tensors under one path, and the settings that the model's config has for them. */
export class Module {
  readonly path: string;
  /** The path as the config knows it: without a pipeline's component. */
  readonly ownPath: string;
  readonly prefix: string;
  readonly settings: Metadata;
  /** The tensors that were taken so far. */
  readonly parts: Tensor[] = [];
  readonly #tensors: ReadonlyMap<string, Tensor>;
  readonly #title: string;

  constructor(path: string, prefix: string, settings: Metadata, tensors: ReadonlyMap<string, Tensor>, title: string) {
    this.path = path;
    this.prefix = prefix;
    this.ownPath = path.slice(prefix.length);
    this.settings = settings;
    this.#tensors = tensors;
    this.#title = title;
  }

  has(ending: string): boolean {
    return this.#tensors.has(this.path + ending);
  }

  /** Takes a part, which must be of one of the types, and of the shape or rank. */
  part(ending: string, types: DType[] | 'float' | 'any', shape?: Shape | number): Tensor {
    const tensor = this.#tensors.get(this.path + ending) ?? this.damaged(`its part "${this.path}${ending}" is missing`);
    if (!this.parts.includes(tensor)) this.parts.push(tensor);
    const { name, dtype, slices } = tensor;
    const fault = dtype === 'opaque' ? slices.at(0)?.fault : undefined;
    if (fault) throw new ProblemError(fault);
    if (types === 'float' ? kindOf(dtype) !== 'float' : types !== 'any' && !types.includes(dtype))
      this.unknown(`${typeName(tensor)} in ${ending.slice(1)}`);
    if (typeof shape === 'number' ? tensor.shape.length !== shape : shape && !sameShape(tensor.shape, shape)) {
      const wanted = typeof shape === 'number' ? `${shape} axes` : shapeText(shape ?? []);
      this.damaged(`"${name}" has shape ${shapeText(tensor.shape)}, where its other parts and settings need ${wanted}`);
    }
    return tensor;
  }

  /** A setting that must be one of those that are known. */
  setting<Value extends MetadataValue | undefined>(key: string, known: Value[], from = this.settings): Value {
    const value = (from[key] ?? undefined) as Value;
    return known.includes(value) ? value : this.unknownSetting(key, from);
  }

  /** Refuses any other setting that is in use, as it could change the values. */
  onlySettings(known: readonly string[], from = this.settings): void {
    const isInUse = (value: MetadataValue): boolean =>
      typeof value === 'object' ? Object.keys(value ?? {}).length > 0 : value !== false;
    const other = Object.keys(from).find((key) => key !== 'quant_method' && !known.includes(key) && isInUse(from[key]));
    if (other !== undefined) this.unknown(`the setting "${other}"`);
  }

  unknownSetting(key: string, from = this.settings): never {
    return this.unknown(key in from ? `"${key}": ${JSON.stringify(from[key])}` : `no "${key}"`);
  }

  /** `what` follows "with". */
  unknown(what: string): never {
    const message = `Tensorglass does not know ${this.#title} with ${what}, so such weights are shown only as stored.`;
    throw new ProblemError(warning('unsupported', message));
  }

  damaged(why: string): never {
    return fail('corrupt', `The ${this.#title} weight of "${this.path}" cannot be computed: ${why}.`);
  }
}
