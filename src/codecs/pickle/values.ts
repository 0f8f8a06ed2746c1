import type { LongBytes } from './long-bytes';

/** What a pickle describes, as inert data. Lists, tuples and sets are all arrays. Values can be shared, or form cycles. */
export type PyValue = PyScalar | Uint8Array | LongBytes | PyValue[] | PyDict | PyGlobal | PyObject | PyReference;

/** An integer is a bigint only if a number cannot hold it. */
export type PyScalar = null | boolean | number | bigint | string;

export type PyDict = Map<PyValue, PyValue>;

/** A class or a function, of which there is only the name: `collections.OrderedDict`. */
export class PyGlobal {
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }
}

/** A call that was not made, and all that the pickle would have done to its result. */
export class PyObject {
  /** The name of the class or function. */
  readonly type: string;
  args: PyValue[];
  state?: PyValue;
  /** Of a subclass of dict. */
  entries?: PyDict;
  /** Of a subclass of list. */
  items?: PyValue[];

  constructor(type: string, args: PyValue[]) {
    this.type = type;
    this.args = args;
  }
}

/** A persistent id: it stands for something that is stored outside the pickle. */
export class PyReference {
  readonly id: PyValue;

  constructor(id: PyValue) {
    this.id = id;
  }
}

export function isScalar(value: PyValue): value is PyScalar {
  return value === null || typeof value !== 'object';
}

export function isCount(value: PyValue | undefined): value is number {
  return typeof value === 'number' && Number.isSafeInteger(value) && value >= 0;
}

/** The dicts in which a state holds attributes: itself, or the pair that a class with slots gives. */
export function attributeDicts(state: PyValue | undefined): PyDict[] | undefined {
  if (state instanceof Map) return [state];
  if (!Array.isArray(state) || state.length !== 2) return undefined;
  const [own, slots] = state;
  if (!(slots instanceof Map)) return undefined;
  return own instanceof Map ? [own, slots] : own === null ? [slots] : undefined;
}

/** `state` is an object's, as the pickle gives it. */
export function attributeIn(state: PyValue | undefined, name: string): PyValue | undefined {
  return attributeDicts(state)
    ?.find((dict) => dict.has(name))
    ?.get(name);
}

export function attribute(value: PyValue | undefined, name: string): PyValue | undefined {
  return value instanceof PyObject ? attributeIn(value.state, name) : undefined;
}
