import type { Option } from '../../option';

export const SAGEMAKER_OPTIONS = [
  {
    name: 'matrix',
    label: 'Matrix',
    type: 'tensor',
    help: 'The tensor that has a row for each record.',
    placeholder: 'A tensor with a row for each record',
  },
  {
    name: 'labels',
    label: 'Labels',
    type: 'tensor',
    help: 'A vector with a label for each row.',
    placeholder: 'A vector as long, or none',
  },
] as const satisfies Option[];
