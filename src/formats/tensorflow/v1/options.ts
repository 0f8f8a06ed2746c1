import type { Option } from '../../option';

export const OPTIONS = [
  {
    name: 'slices',
    label: 'Slices',
    type: 'integer',
    min: 1,
    help: 'Cut each tensor that is long enough into this many slices.',
    line: 'Reshard',
    suffix: 'slices on axis',
  },
  {
    name: 'axis',
    label: 'Axis',
    type: 'integer',
    min: 0,
    help: 'The axis along which slices are cut.',
    line: 'Reshard',
    suffix: 'in',
  },
  {
    name: 'files',
    label: 'Files',
    type: 'integer',
    min: 1,
    help: 'Spread the slices over this many files.',
    line: 'Reshard',
    suffix: 'files',
  },
] as const satisfies Option[];
