import { expect, test } from 'vitest';
import { applyPattern } from './pattern';

const replaced = (pattern, replacement) => applyPattern({ names: ['h.3.w'], pattern, replacement, flags: 'g' })[0];

test.each([
  ['h\\.(\\d)', 'blk.$1', 'blk.3.w'],
  ['h\\.(\\d)', 'blk.\\1', 'blk.3.w'],
  ['h\\.(\\d)', '\\g<1>0', '30.w'],
  ['h\\.(\\d)', '$10', '30.w'],
  ['h\\.(?P<n>\\d)', '\\g<n>$<n>', '33.w'],
  ['h', '\\g<0>$0$&', 'hhh.3.w'],
  ['(h)', '$$1', '$1.3.w'],
  ['h', 'a\\=b', 'a=b.3.w'],
  ['x', 'y', null],
])('%s to %s gives %s', (pattern, replacement, wanted) => expect(replaced(pattern, replacement)).toBe(wanted));

test.each(['$2', '\\2', '\\g<name>', '$<name>', '\\10'])(
  '%s is refused where there is no such group',
  (replacement) => {
    expect(() => replaced('(h)', replacement)).toThrow(`has ${replacement}, but the pattern has no such group`);
  },
);
