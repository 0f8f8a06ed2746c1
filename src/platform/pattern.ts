import { fail } from '../core/model/problem';
import type { PatternRequest } from './platform';

/** Each name with the pattern replaced, or null where it does not match. */
export function applyPattern({ names, pattern, flags, replacement }: PatternRequest): (string | null)[] {
  let expression: RegExp;
  try {
    expression = new RegExp(pattern, flags);
  } catch (thrown) {
    return fail('unsupported', `${(thrown as Error).message}.`);
  }
  return names.map((name) => (name.search(expression) < 0 ? null : name.replace(expression, replacement)));
}
