import { expect, test } from 'vitest';
import { distinctTitles, type Titled } from './titles';

const item = (name: string, folder?: string, ...marks: string[]): Titled => ({ name, folder, marks });

test.each<[string, Titled[], string[]]>([
  ['names that differ stay', [item('a', 'run'), item('b', 'run')], ['a', 'b']],
  ['a hidden file stands for its folder', [item('.metadata', 'runs/step-5')], ['step-5']],
  ['or for itself, if that is not known', [item('.metadata')], ['.metadata']],
  [
    'twins take as much of their folders as they need',
    [item('m', 'hub/o/base/resolve/main'), item('m', 'hub/o/tuned/resolve/main'), item('n', 'hub')],
    ['base/resolve/main/m', 'tuned/resolve/main/m', 'n'],
  ],
  ['one folder is enough', [item('m', 'step-5'), item('m')], ['step-5/m', 'm']],
  [
    'then the first mark that differs',
    [item('m', 'x', 'lamp', '9:00'), item('m', 'x', 'lamp', '9:05')],
    ['m (9:00)', 'm (9:05)'],
  ],
  ['and at last a number', [item('m'), item('m')], ['m (1)', 'm (2)']],
])('%s', (_, items, titles) => {
  expect(distinctTitles(items)).toEqual(titles);
});
