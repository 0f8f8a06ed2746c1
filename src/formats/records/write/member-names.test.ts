import { expect, test } from 'vitest';
import { MemberNames } from './member-names';

test('an extracted file has no control or direction character in its name', () => {
  expect(new MemberNames().claim('a\u001b[2J/gnp\u202e.exe', 'png', 0)).toBe('a_[2J/gnp_.exe.png');
});
