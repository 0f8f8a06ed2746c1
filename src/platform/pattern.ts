import { error, fail, ProblemError } from '../core/model/problem';

/** A regular expression can backtrack for ever. */
export const MAX_PATTERN_MS = 3000;

/** Python's way to name a group, outside an escape. */
const PYTHON_GROUP = /\\.|\(\?P</g;
/** `$1` and `$<name>`, and Python's `\1` and `\g<name>`, outside an escape. `\=` is the command's `=`. */
const REFERENCE = /\$\$|\\[\\=]|\$(\d\d?)|\$<(\w+)>|\\(\d\d?)|\\g<(\w+)>/g;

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
    expression = new RegExp(
      pattern.replace(PYTHON_GROUP, (match) => (match === '(?P<' ? '(?<' : match)),
      flags,
    );
  } catch (thrown) {
    return fail('bad-option', `${(thrown as Error).message}.`);
  }
  const template = templateOf(replacement, expression);
  return names.map((name) => (name.search(expression) < 0 ? null : name.replace(expression, template)));
}

/** In JavaScript's spelling. A group that the pattern lacks is refused: it would be written as it is, or as nothing. */
function templateOf(replacement: string, { source }: RegExp): string {
  // With an empty alternative the pattern matches, and so shows its groups.
  const { length, groups = {} } = new RegExp(`|${source}`).exec('') as RegExpExecArray;
  return replacement.replace(REFERENCE, (written, ...found: (string | undefined)[]) => {
    const group = found.slice(0, 4).find((name) => name !== undefined);
    if (group === undefined) return written === '\\=' ? '=' : written;
    if (Object.hasOwn(groups, group)) return `$<${group}>`;
    // JavaScript reads "$10" as the first group and a 0, unless there are ten.
    if (/^\$([1-9])\d$/.test(written) && Number(written[1]) < length) return written;
    if (Number(group) < length) return Number(group) === 0 ? '$&' : `$${group.padStart(2, '0')}`;
    return fail(
      'bad-option',
      `The replacement has ${written}, but the pattern has no such group. Put round brackets around what it stands for.`,
    );
  });
}
