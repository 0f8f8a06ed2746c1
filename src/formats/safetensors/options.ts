import { DROP_METADATA, SET_METADATA } from '../metadata-options';
import type { Option } from '../option';

/** As in Hugging Face's libraries. */
export const FOLDER_SHARD_MB = 5000;

const SHARD_SIZE = {
  name: 'shardSize',
  label: 'Shard size in MB',
  type: 'size',
  help: `Start a new shard before one would pass this size, such as 5GB, or 500 for MB; for huggingface, ${FOLDER_SHARD_MB} MB by default.`,
  argument: 'size',
  line: 'Shards',
  suffix: 'MB a file',
  placeholder: 'No limit',
} as const satisfies Option;

const METADATA_OPTIONS = [
  DROP_METADATA,
  {
    name: 'keepMetadata',
    label: 'Metadata to copy',
    type: 'keys',
    help: 'Copy this key of the metadata of a source that is not safetensors, or with * all of them; can be repeated.',
    line: 'Metadata',
  },
  SET_METADATA,
] as const satisfies Option[];

export const OPTIONS = [SHARD_SIZE, ...METADATA_OPTIONS] as const;

export const FOLDER_OPTIONS = [{ ...SHARD_SIZE, placeholder: `${FOLDER_SHARD_MB}` }, ...METADATA_OPTIONS] as const;
