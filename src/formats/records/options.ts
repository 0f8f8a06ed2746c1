import type { Option } from '../option';

export const RECORD_OPTIONS = [
  {
    name: 'records',
    label: 'Records',
    type: 'records',
    help: 'Only these records, such as "0-99, 250, 900-".',
    placeholder: 'All, or numbers such as 0-99, 250',
  },
  {
    name: 'where',
    label: 'Filter',
    type: 'text',
    argument: 'filter',
    help: 'Only records that pass this filter, such as "label:3 size>10kB -is:duplicate".',
    placeholder: 'None, or such as label:3 -is:duplicate',
  },
] as const satisfies Option[];
