import type { Option } from '../option';

export const OPTIONS = [
  {
    name: 'npy',
    label: 'Write one tensor as .npy, not .npz',
    type: 'switch',
    help: 'Write the only tensor as .npy, not in an .npz.',
    line: 'Archive',
  },
] as const satisfies Option[];
