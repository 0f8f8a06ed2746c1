import { error, fail, ProblemError } from '../core/model/problem';

/** A regular expression can backtrack for ever. */
export const MAX_PATTERN_MS = 3000;

export interface PatternRequest {
  names: string[];
  pattern: string;
  flags: string;
  replacement: string;
}

export function patternTooSlow(): ProblemError {
  const message = `The regular expression was stopped at the limit of ${MAX_PATTERN_MS / 1000} seconds. Avoid nested repeats such as (a+)+.`;
  return new ProblemError(error('limit', message));
}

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
