// Sorts what a pickle holds into named tensors and plain values.
import { checkLimit } from '../../core/model/limits';
import type { Metadata, MetadataValue } from '../../core/model/metadata';
import type { Role } from '../../core/model/tensor';
import { counted } from '../../core/text/humanize';
import { LongBytes } from './long-bytes';
import { describeArray, numpyArray, numpyMetadata, objectsIn, type NumpyArray } from './numpy';
import { attributeDicts, isScalar, PyGlobal, PyObject, PyReference, type PyValue } from './values';
import { isJsonObject } from '../text/json';

export interface SavedArray {
  kind: 'array';
  array: NumpyArray;
}

export interface Contents<Saved = never> {
  /** Named by their paths, joined with dots. A bare tensor's name is empty. */
  tensors: { name: string; saved: Saved | SavedArray; role?: Role }[];
  /** The same tree without the tensors. Undefined if nothing is left. */
  plain: MetadataValue | undefined;
  /** The keys of the storages, and the calls, that those tensors are made of. */
  reached: ReadonlySet<PyValue>;
}

/** What a library adds to Python's own values and NumPy's. */
export interface Framework<Saved> {
  /** `key` names the tensor's storage, if it has just one. `inner` holds further values of it to list. */
  tensorOf(value: PyValue): { saved: Saved; key?: string; inner?: PyValue } | undefined;
  storageOf(value: PyValue): { key: string; bytes: number } | undefined;
  rolesAmong(children: Child[]): ReadonlyMap<string, Role> | undefined;
}

export const NUMPY_ALONE: Framework<never> = {
  tensorOf: () => undefined,
  storageOf: () => undefined,
  rolesAmong: () => undefined,
};

type Child = [key: string, value: PyValue];

/** They add nothing to a path, so that a whole module gets the names of its state_dict. */
const MODULE_REGISTRIES = new Set(['_modules', '_parameters', '_buffers']);
/** TorchScript wraps a container in a call that gives its type. */
const TYPE_TAG = /^torch\.jit\._pickle\.(restore_type_tag|build_\w+list)$/;
/** A shared part without tensors is spelled out again only if it has no more values than this. */
const MAX_REPEATED = 64;
/** Listing a tensor is about as much work as this many plain values. */
const VALUES_A_TENSOR = 7;
/** Small NumPy arrays are also spelled out among the plain values, while there are no more of those than this. */
const MAX_SPELLED_VALUES = 1_000_000;
const MAX_INLINE_ARGUMENTS = 16;

/** Every name begins with `prefix`. */
export function sortContents<Saved>(
  root: PyValue,
  subject: string,
  framework: Framework<Saved>,
  prefix = '',
): Contents<Saved> {
  const walk = new Walk(subject, framework);
  const plain = walk.visit(root, prefix);
  return { tensors: walk.tensors, plain, reached: walk.reached };
}

export function metadataOf({ plain }: Pick<Contents, 'plain'>): Metadata {
  return plain === undefined ? {} : isJsonObject(plain) ? plain : { value: plain };
}

class Walk<Saved> {
  readonly tensors: Contents<Saved>['tensors'] = [];
  readonly reached = new Set<PyValue>();
  readonly #subject: string;
  readonly #framework: Framework<Saved>;
  /** The containers met so far. For one that must not be entered again, the name under which it was met. */
  readonly #met = new Map<PyValue, string | undefined>();
  /** Of all that lies under the key now open. */
  #role: Role | undefined;
  #depth = 0;
  /** How many of the containers now open had been met before. */
  #repeating = 0;
  #visits = 0;
  #repeats = 0;
  #characters = 0;

  constructor(subject: string, framework: Framework<Saved>) {
    this.#framework = framework;
    this.#subject = subject;
  }

  visit(value: PyValue, name: string): MetadataValue | undefined {
    this.#count(1);
    if (typeof value === 'string') return this.#counted(value);
    if (isScalar(value)) return typeof value === 'bigint' ? this.#counted(String(value)) : value;
    if (
      value instanceof Uint8Array ||
      value instanceof LongBytes ||
      value instanceof PyGlobal ||
      value instanceof PyReference
    )
      return this.#text(value);

    const earlier = this.#met.get(value);
    if (earlier !== undefined) return this.#counted(`the same as ${earlier || 'the whole'}`);
    const tensor = this.#framework.tensorOf(value);
    if (tensor) {
      this.#add(name, tensor.saved);
      if (tensor.key === undefined) this.#reach(value);
      else this.reached.add(tensor.key);
      if (tensor.inner === undefined) return undefined;
    }

    const repeated = Number(this.#met.has(value));
    const [tensors, visits] = [this.tensors.length, this.#visits];
    this.#met.set(value, name);
    this.#repeating += repeated;
    checkLimit('nesting', ++this.#depth, this.#subject);
    const plain = tensor ? this.visit(tensor.inner ?? null, name) : this.#enter(value, name);
    this.#depth--;
    this.#repeating -= repeated;
    // A tensor that two paths reach is listed under both.
    if (this.tensors.length > tensors || this.#visits - visits <= MAX_REPEATED) this.#met.set(value, undefined);
    return plain;
  }

  #enter(value: PyValue[] | Map<PyValue, PyValue> | PyObject, name: string): MetadataValue | undefined {
    if (Array.isArray(value)) return this.#list(value, name);
    if (value instanceof Map) return this.#record(this.#entries(value), name);
    const { type, args, state, entries, items } = value;
    if (entries) return this.#record(this.#entries(entries), name);
    if (items) return this.#list(items, name);
    if (TYPE_TAG.test(type)) return this.visit(args[0] ?? null, name);
    const array = numpyArray(value);
    if (array) return this.#array(value, array, name);
    if (state === undefined && args.length <= MAX_INLINE_ARGUMENTS && args.every(isScalar)) return this.#text(value);

    const dicts = attributeDicts(state);
    if (state === undefined) return this.#list(args, name);
    if (!dicts && args.length === 0) return this.visit(state, name);
    const attributes: Child[] = dicts ? dicts.flatMap((dict) => this.#attributes(dict)) : [['state', state]];
    return this.#record([...args.map((arg, index): Child => [String(index), arg]), ...attributes], name);
  }

  #add(name: string, saved: Saved | SavedArray): void {
    this.#count(VALUES_A_TENSOR);
    checkLimit('tensors', this.tensors.push({ name: this.#counted(name), saved, role: this.#role }), this.#subject);
  }

  /** The parts of a tensor, such as a sparse one's indices or a quantized one's scales, count as listed along with it. */
  #reach(value: PyValue, depth = 0): void {
    const storage = this.#framework.storageOf(value);
    const parts = value instanceof PyObject ? value.args : value;
    if (storage) this.reached.add(storage.key);
    if (!Array.isArray(parts) || this.reached.has(value)) return;
    this.reached.add(value);
    checkLimit('nesting', depth, this.#subject);
    for (const part of parts) this.#reach(part, depth + 1);
  }

  #array(call: PyObject, array: NumpyArray, name: string): MetadataValue | undefined {
    this.reached.add(call);
    const objects = objectsIn(array);
    if (objects !== undefined) return this.visit(objects, name);
    if (!array.scalar) this.#add(name, { kind: 'array', array });
    const spelled = array.scalar || this.#visits <= MAX_SPELLED_VALUES;
    return spelled ? numpyMetadata(array, (values) => this.#count(values)) : describeArray(array);
  }

  #entries(dict: Map<PyValue, PyValue>): Child[] {
    return Array.from(dict, ([key, value]) => [typeof key === 'string' ? this.#counted(key) : this.#text(key), value]);
  }

  /** Leaves out the empty private ones, of which every module has a dozen. */
  #attributes(dict: Map<PyValue, PyValue>): Child[] {
    return this.#entries(dict).flatMap(([key, value]): Child[] => {
      if (MODULE_REGISTRIES.has(key) && value instanceof Map) return this.#entries(value);
      const empty = value instanceof Map ? value.size === 0 : Array.isArray(value) && value.length === 0;
      if (!key.startsWith('_') || !empty) return [[key, value]];
      this.#count(0.1);
      return [];
    });
  }

  #list(items: PyValue[], name: string): MetadataValue | undefined {
    const plain = items.map((item, index) => this.visit(item, joined(name, String(index))));
    if (plain.every((item) => item !== undefined)) return plain;
    return recordOf(plain.map((item, index) => [String(index), item]));
  }

  #record(children: Child[], name: string): MetadataValue | undefined {
    const [outer, roles] = [this.#role, this.#framework.rolesAmong(children)];
    const fields = children.map(([key, child]): [string, MetadataValue | undefined] => {
      this.#role = roles?.get(key) ?? outer;
      return [key, this.visit(child, joined(name, key))];
    });
    this.#role = outer;
    return recordOf(fields);
  }

  /** A key, or a value that is shown on one line, much as Python prints it. */
  #text(value: PyValue, depth = 0): string {
    const within = (items: PyValue[]): string =>
      depth > 2 || items.length > MAX_INLINE_ARGUMENTS
        ? '…'
        : items.map((item) => this.#text(item, depth + 1)).join(', ');
    this.#count(1);
    if (typeof value === 'string') return this.#counted(`'${value}'`);
    if (value === null) return 'None';
    if (typeof value === 'boolean') return value ? 'True' : 'False';
    if (isScalar(value)) return this.#counted(String(value));
    if (value instanceof Uint8Array) return counted(value.length, 'byte');
    if (value instanceof LongBytes) return `${counted(value.range.length, 'byte')}${value.isUtf8 ? ' as stored' : ''}`;
    if (value instanceof PyGlobal) return this.#counted(value.name);
    if (value instanceof PyObject) return `${this.#counted(value.type)}(${within(value.args)})`;
    if (value instanceof Map) return '{…}';
    if (Array.isArray(value)) return `(${within(value)})`;
    const storage = this.#framework.storageOf(value);
    return storage ? `storage of ${counted(storage.bytes, 'byte')}` : 'an object that is stored elsewhere';
  }

  #count(values: number): void {
    this.#visits += values;
    checkLimit('metadataValues', this.#visits, this.#subject);
    if (this.#repeating > 0) checkLimit('pickleSharing', (this.#repeats += values), this.#subject);
  }

  /** One long string can be used any number of times. */
  #counted(text: string): string {
    checkLimit('headerBytes', (this.#characters += text.length), this.#subject);
    return text;
  }
}

function joined(name: string, key: string): string {
  return name === '' ? key : `${name}.${key}`;
}

/** What held only tensors is left out, but what was empty stays. */
function recordOf(fields: [string, MetadataValue | undefined][]): MetadataValue | undefined {
  const plain = fields.filter((field): field is [string, MetadataValue] => field[1] !== undefined);
  return plain.length > 0 || fields.length === 0 ? Object.fromEntries(plain) : undefined;
}
