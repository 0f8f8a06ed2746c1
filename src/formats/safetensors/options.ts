import type { Option } from '../option';

export const OPTIONS = [
  {
    name: 'shardSize',
    label: 'Shard size in MB',
    type: 'size',
    help: 'Start a new shard before one would pass this many MB.',
    argument: 'MB',
    line: 'Shards',
    suffix: 'MB a file',
    placeholder: 'No limit',
  },
] as const satisfies Option[];
