import { isCount, PyGlobal, PyReference, type PyValue } from '../../codecs/pickle/values';
import { STORAGE_CLASSES } from './dtypes';

/** A flat run of elements that is stored outside the pickle. Tensors are views of one. */
export interface Storage {
  key: string;
  /** Of its elements. */
  type: string;
  /** Bytes of one element. */
  unit: number;
  bytes: number;
  /** Very old files can refer to a storage from this many bytes in. */
  skipped: number;
}

const STORAGE_CLASS = /^torch\.(?:cuda\.|storage\.)?_?(\w{1,20})Storage$/;
const MAX_KEY_LENGTH = 255;

/** Reads the persistent id `("storage", class, key, device, count, window)`. */
export function storageOf(value: PyValue | undefined): Storage | undefined {
  if (!(value instanceof PyReference) || !Array.isArray(value.id)) return undefined;
  const [tag, kind, key, , count, window = null] = value.id;
  const known = kind instanceof PyGlobal && STORAGE_CLASSES.get(STORAGE_CLASS.exec(kind.name)?.[1] ?? '');
  const first = Array.isArray(window) ? window[1] : (window ?? 0);
  if (tag !== 'storage' || !known || !isCount(count) || !isCount(first)) return undefined;
  if (typeof key !== 'string' || key.length > MAX_KEY_LENGTH) return undefined;
  const [type, unit] = known;
  return { key, type, unit, bytes: count * unit, skipped: first * unit };
}
