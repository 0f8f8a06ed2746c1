// The differences between two trees of settings.
import { isJsonObject } from '../../codecs/text/json';
import type { MetadataValue } from '../../core/model/metadata';
import { counted } from '../../core/text/humanize';

type Value = MetadataValue | undefined;

export interface SettingChange {
  key: string;
  a?: MetadataValue;
  b?: MetadataValue;
}

const MAX_TEXT = 80;
const CONTEXT = 24;
/** A comparison is sent to others, and a trainer's arguments can hold these. */
const SECRET = /(^|[._-])(api_?key|secret(_\w*key)?|access_key|password|(hub|hf|access|auth|api)_token)$/i;

/** Absent, null and empty all say nothing. */
function isNothing(value: Value): boolean {
  return value === undefined || value === null || (typeof value === 'object' && Object.keys(value).length === 0);
}

/** `ignores` is asked about each key, without its path. */
export function* settingChanges(
  a: Value,
  b: Value,
  ignores?: (key: string) => boolean,
  key = '',
): Generator<SettingChange> {
  if (Object.is(a, b) || a === b || (isNothing(a) && isNothing(b))) return;
  if ([a, b].every((side) => isJsonObject(side) || isNothing(side))) {
    const [left, right] = [a, b].map((side) => new Map(isJsonObject(side) ? Object.entries(side) : []));
    for (const name of new Set([...left.keys(), ...right.keys()]))
      if (!ignores?.(name))
        yield* settingChanges(left.get(name), right.get(name), ignores, key ? `${key}.${name}` : name);
  } else if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) {
    const isShort = [a, b].every((list) => list.length < 10 && list.every((item) => typeof item === 'number'));
    if (!isShort) for (const [at, item] of a.entries()) yield* settingChanges(item, b[at], ignores, `${key}[${at}]`);
    else if (a.some((item, at) => !Object.is(item, b[at]))) yield { key, a, b };
  } else if (SECRET.test(key)) yield { key, a: isNothing(a) ? a : '(hidden)', b: isNothing(b) ? b : '(hidden)' };
  else yield { key, a: shortened(a, b), b: shortened(b, a) };
}

/** Long text is cut to the place at which it first differs from the other. */
function shortened(value: Value, other: Value): Value {
  if (typeof value === 'string') {
    if (value.length <= MAX_TEXT) return value;
    let same = 0;
    while (typeof other === 'string' && same < value.length && value[same] === other[same]) same++;
    const start = Math.max(0, same - CONTEXT);
    return `${start > 0 ? '…' : ''}${value.slice(start, start + MAX_TEXT)}${start + MAX_TEXT < value.length ? '…' : ''}`;
  }
  if (typeof value !== 'object' || value === null) return value;
  const items = Object.values(value);
  const isPlain = Array.isArray(value) && items.length <= MAX_TEXT && items.every((item) => typeof item !== 'object');
  return isPlain && JSON.stringify(value).length <= MAX_TEXT ? value : `(${counted(items.length, 'item')})`;
}
