// For every format that has keys in its header.
import type { Option } from './option';

export const DROP_METADATA = {
  name: 'dropMetadata',
  label: 'Metadata to keep',
  type: 'keys',
  help: 'Leave out this key of the metadata, or with * all of them; can be repeated.',
  line: 'Metadata',
} as const satisfies Option;

export const SET_METADATA = {
  name: 'setMetadata',
  label: 'Metadata to set',
  type: 'pairs',
  help: 'Add a key to the metadata, or change its value; can be repeated.',
  line: 'Metadata',
} as const satisfies Option;
