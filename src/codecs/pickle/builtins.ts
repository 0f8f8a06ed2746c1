import { latin1Bytes } from '../../core/io/bytes';
import { LongBytes } from './long-bytes';
import { PyGlobal, PyObject, type PyDict, type PyValue } from './values';

const PYTHON_2_MODULES = new Map([
  ['__builtin__', 'builtins'],
  ['copy_reg', 'copyreg'],
]);

export function globalName(module: string, name: string): string {
  return `${PYTHON_2_MODULES.get(module) ?? module}.${name}`;
}

/**
 * What stands for a call. Python's own containers and bytes become plain data, and all else a record of the call.
 * `spend` counts the work, which the pickle's length does not bound, as an argument can be used many times.
 */
export function resultOf(type: string, args: PyValue[], spend: (steps: number) => void): PyValue {
  const [first, second, third] = args;
  switch (type) {
    case 'builtins.dict':
    case 'collections.Counter':
    case 'collections.OrderedDict':
      return dictOf(first ?? [], spend) ?? new PyObject(type, args);
    case 'collections.defaultdict':
      return new Map();
    case 'builtins.frozenset':
    case 'builtins.list':
    case 'builtins.set':
    case 'builtins.tuple':
    case 'collections.deque':
    case 'torch.Size':
      if (first === undefined || Array.isArray(first)) return first ?? [];
      break;
    case 'builtins.bytearray':
    case 'builtins.bytes':
      if (first === undefined || first instanceof Uint8Array || first instanceof LongBytes)
        return first ?? new Uint8Array(0);
      break;
    case '_codecs.encode':
      if (first instanceof LongBytes && second === 'latin1') return first;
      if (typeof first !== 'string' || second !== 'latin1') break;
      spend(first.length / 8);
      return latin1Bytes(first);
    case 'copyreg._reconstructor':
      if (first instanceof PyGlobal) return reconstructed(first.name, third);
      break;
  }
  return new PyObject(type, args);
}

function dictOf(pairs: PyValue, spend: (steps: number) => void): PyDict | undefined {
  if (!(pairs instanceof Map || Array.isArray(pairs))) return undefined;
  const dict: PyDict = new Map();
  for (const pair of pairs) {
    if (!Array.isArray(pair) || pair.length !== 2) return undefined;
    spend(4);
    dict.set(pair[0], pair[1]);
  }
  return dict;
}

/** Protocols 0 and 1 give an instance as its class and the value of its built-in base. */
function reconstructed(type: string, base: PyValue = null): PyObject {
  const object = new PyObject(type, Array.isArray(base) ? base : base === null || base instanceof Map ? [] : [base]);
  if (base instanceof Map) object.entries = base;
  return object;
}
