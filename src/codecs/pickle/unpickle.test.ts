import { describe, expect, test } from 'vitest';
import { ProblemError } from '../../core/model/problem';
import { latin1Bytes } from '../../core/io/bytes';
import { unpickle } from './unpickle';
import { attribute, PyGlobal, PyObject } from './values';

const load = (text) => unpickle(latin1Bytes(text), 'The pickle');
const refusal = (text) => {
  try {
    load(text);
  } catch (thrown) {
    return thrown instanceof ProblemError ? thrown.problem : thrown;
  }
};

// From pickle.dumps(value, protocol) in Python 3.12, for protocols 0 to 5. The value is spelled out in the test.
const DUMPS = [
  'KGRwMApWbnVtYmVycwpwMQoobHAyCkkwCmFJMjU1CmFJNjU1MzUKYUktMQphTDIxNDc0ODM2NDhMCmFMLTkyMjMzNzIwMzY4NTQ3NzU4MDhMCmFMOTAwNzE5OTI1NDc0MDk5M0wKYUYwLjEKYUYtaW5mCmFGbmFuCmFzVnRleHQKcDMKKFYKcDQKVulcdTIwYWNcVTAwMDFmNjAwCnA1ClZhXHUwMDVjYlx1MDAwYYAKcDYKdHA3CnNWZmxhZ3MKcDgKKGxwOQpOYUkwMQphSTAwCmFzSTcKY19jb2RlY3MKZW5jb2RlCnAxMAooVlx1MDAwMID/CnAxMQpWbGF0aW4xCnAxMgp0cDEzClJwMTQKc1ZzZXQKcDE1CmNfX2J1aWx0aW5fXwpzZXQKcDE2CigobHAxNwpJMQphdHAxOApScDE5CnNWb3JkZXJlZApwMjAKY2NvbGxlY3Rpb25zCk9yZGVyZWREaWN0CnAyMQoodFJwMjIKVmEKcDIzCih0c3Mu',
  'fXEAKFgHAAAAbnVtYmVyc3EBXXECKEsAS/9N//9K/////0wyMTQ3NDgzNjQ4TApMLTkyMjMzNzIwMzY4NTQ3NzU4MDhMCkw5MDA3MTk5MjU0NzQwOTkzTApHP7mZmZmZmZpH//AAAAAAAABHf/gAAAAAAABlWAQAAAB0ZXh0cQMoWAAAAABxBFgJAAAAw6nigqzwn5iAcQVYBgAAAGFcYgrCgHEGdHEHWAUAAABmbGFnc3EIXXEJKE5JMDEKSTAwCmVLB2NfY29kZWNzCmVuY29kZQpxCihYBQAAAADCgMO/cQtYBgAAAGxhdGluMXEMdHENUnEOWAMAAABzZXRxD2NfX2J1aWx0aW5fXwpzZXQKcRAoXXERSwFhdHESUnETWAcAAABvcmRlcmVkcRRjY29sbGVjdGlvbnMKT3JkZXJlZERpY3QKcRUpUnEWWAEAAABhcRcpc3Uu',
  'gAJ9cQAoWAcAAABudW1iZXJzcQFdcQIoSwBL/03//0r/////igUAAACAAIoIAAAAAAAAAICKBwEAAAAAACBHP7mZmZmZmZpH//AAAAAAAABHf/gAAAAAAABlWAQAAAB0ZXh0cQNYAAAAAHEEWAkAAADDqeKCrPCfmIBxBVgGAAAAYVxiCsKAcQaHcQdYBQAAAGZsYWdzcQhdcQkoToiJZUsHY19jb2RlY3MKZW5jb2RlCnEKWAUAAAAAwoDDv3ELWAYAAABsYXRpbjFxDIZxDVJxDlgDAAAAc2V0cQ9jX19idWlsdGluX18Kc2V0CnEQXXERSwFhhXESUnETWAcAAABvcmRlcmVkcRRjY29sbGVjdGlvbnMKT3JkZXJlZERpY3QKcRUpUnEWWAEAAABhcRcpc3Uu',
  'gAN9cQAoWAcAAABudW1iZXJzcQFdcQIoSwBL/03//0r/////igUAAACAAIoIAAAAAAAAAICKBwEAAAAAACBHP7mZmZmZmZpH//AAAAAAAABHf/gAAAAAAABlWAQAAAB0ZXh0cQNYAAAAAHEEWAkAAADDqeKCrPCfmIBxBVgGAAAAYVxiCsKAcQaHcQdYBQAAAGZsYWdzcQhdcQkoToiJZUsHQwMAgP9xClgDAAAAc2V0cQtjYnVpbHRpbnMKc2V0CnEMXXENSwFhhXEOUnEPWAcAAABvcmRlcmVkcRBjY29sbGVjdGlvbnMKT3JkZXJlZERpY3QKcREpUnESWAEAAABhcRMpc3Uu',
  'gASVyQAAAAAAAAB9lCiMB251bWJlcnOUXZQoSwBL/03//0r/////igUAAACAAIoIAAAAAAAAAICKBwEAAAAAACBHP7mZmZmZmZpH//AAAAAAAABHf/gAAAAAAABljAR0ZXh0lIwAlIwJw6nigqzwn5iAlIwGYVxiCsKAlIeUjAVmbGFnc5RdlChOiIllSwdDAwCA/5SMA3NldJSPlChLAZCMB29yZGVyZWSUjAtjb2xsZWN0aW9uc5SMC09yZGVyZWREaWN0lJOUKVKUjAFhlClzdS4=',
  'gAWVyQAAAAAAAAB9lCiMB251bWJlcnOUXZQoSwBL/03//0r/////igUAAACAAIoIAAAAAAAAAICKBwEAAAAAACBHP7mZmZmZmZpH//AAAAAAAABHf/gAAAAAAABljAR0ZXh0lIwAlIwJw6nigqzwn5iAlIwGYVxiCsKAlIeUjAVmbGFnc5RdlChOiIllSwdDAwCA/5SMA3NldJSPlChLAZCMB29yZGVyZWSUjAtjb2xsZWN0aW9uc5SMC09yZGVyZWREaWN0lJOUKVKUjAFhlClzdS4=',
];

describe('the pickle interpreter', () => {
  test.each(DUMPS.map((dump, protocol) => ({ dump, protocol })))('reads protocol $protocol', ({ dump }) => {
    const { value, end } = load(atob(dump));
    expect(end).toBe(atob(dump).length);
    expect(value).toEqual(
      new Map([
        ['numbers', [0, 255, 65_535, -1, 2 ** 31, -(2n ** 63n), 2n ** 53n + 1n, 0.1, -Infinity, NaN]],
        ['text', ['', 'é€😀', 'a\\b\n\x80']],
        ['flags', [null, true, false]],
        [7, Uint8Array.of(0, 128, 255)],
        ['set', [1]],
        ['ordered', new Map([['a', []]])],
      ]),
    );
  });

  test('keeps shared values and cycles as references', () => {
    const { value } = load(']q\x00(]q\x01h\x01h\x00e.');
    expect(value[0]).toBe(value[1]);
    expect(value[2]).toBe(value);
  });

  test('records a call and does not make it', () => {
    const { value, globals } = load("cshop\norder\n(S'tea\\x21'\ntR}Vsize\nK\x02sb.");
    expect(value).toBeInstanceOf(PyObject);
    expect(value).toMatchObject({ type: 'shop.order', args: ['tea!'] });
    expect(attribute(value, 'size')).toBe(2);
    expect(globals).toEqual(['shop.order']);
  });

  test('lists a global that the result does not hold', () => {
    const { value, globals } = load('\x8c\x01a\x8c\x01b\x93)R0(i__builtin__\nprint\n0c__builtin__\nint\n.');
    expect(value).toEqual(new PyGlobal('builtins.int'));
    expect(globals).toEqual(['a.b', 'builtins.print', 'builtins.int']);
  });

  test.each([
    ['an empty stack', '.', 'corrupt'],
    ['a value below a mark', 'N(\x85.', 'corrupt'],
    ['an unknown instruction', '\xff.', 'corrupt'],
    ['an unknown reference', 'h\x05.', 'corrupt'],
    ['a far memo index', 'Nr\xff\xff\xff\x7f.', 'corrupt'],
    ['a key without a value', '}(Nu.', 'corrupt'],
    ['a negative length', '\x8b\xff\xff\xff\xff.', 'corrupt'],
    ['a length past the end', '\x8e\xff\xff\xff\xff\xff\xff\xff\x7f.', 'truncated'],
    ['a later protocol', '\x80\x06N.', 'unsupported'],
  ])('refuses %s', (_, text, code) => expect(refusal(text)).toMatchObject({ code }));

  test('says that a pickle is cut short, wherever it is cut', () => {
    for (const dump of DUMPS.map(atob)) {
      for (let end = 0; end < dump.length; end++) expect(refusal(dump.slice(0, end)).code).toBe('truncated');
    }
  });

  test('stops one that copies a shared argument again and again', () => {
    const pairs = `]q\x01(NN\x86q\x02${'h\x02'.repeat(10_000)}e\x85q\x03`;
    const problem = refusal(`c__builtin__\ndict\nq\x00${pairs}${'h\x00h\x03R0'.repeat(10_000)}.`);
    expect(problem.message).toContain('steps to interpret a pickle');
  });
});

test('a pickle of nothing but marks is refused', () => {
  expect(() => unpickle(new Uint8Array(100_001).fill(0x28), 'It')).toThrow('100,000 containers');
});
