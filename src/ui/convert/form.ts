import type { ConvertRequest, FloatType } from '../../client/saving';
import type { CheckpointOverview, TableQuery } from '../../client/types';
import { baseName } from '../../core/io/paths';

export const TARGETS = ['safetensors', 'numpy', 'tf-v1', 'lamp', 'recordio'] as const;

/** The dialog's controls, as the user has set them. */
export interface Form {
  /** `zip` extracts records. */
  format: (typeof TARGETS)[number] | 'zip';
  /** What a RecordIO file is filled with. */
  content: 'tensors' | 'sagemaker' | 'copy' | 'index' | 'pack';
  stem: string;
  among: 'all' | 'filter' | 'selection';
  sorted: boolean;
  dropOptimizer: boolean;
  tidyNames: boolean;
  renamePattern: string;
  renameReplacement: string;
  cast: FloatType | '';
  permutePattern: string;
  permuteOrders: string;
  shardMegabytes: string;
  bareArray: boolean;
  slices: string;
  axis: string;
  files: string;
  records: string;
  matrix: string;
  labels: string;
}

export interface FormProps {
  form: Form;
  change: (change: Partial<Form>) => void;
}

const EXTENSIONS = /(\.(safetensors|index|json|npz|npy|rec|pbr|ckpt|pt|pth|bin|tar|gguf|onnx|params|metadata))+$/i;

/** Every tensor, name and dtype is kept. The output is named apart from the source, whatever the target. */
export function firstForm(checkpoint: CheckpointOverview | undefined): Form {
  const source = baseName(checkpoint?.name.replace(/\/$/, '') ?? 'images');
  const stem =
    source
      .replace(EXTENSIONS, '')
      .replace(/[/\\:*?"<>|\p{Cc}\p{Cf}]/gu, '_')
      .replace(/^\.+/, '') || 'checkpoint';
  return {
    format: !checkpoint ? 'recordio' : checkpoint.records && checkpoint.tensors === 0 ? 'zip' : 'safetensors',
    content: !checkpoint ? 'pack' : checkpoint.records ? 'copy' : 'tensors',
    stem: checkpoint ? `${stem}-converted` : stem,
    among: 'all',
    sorted: false,
    dropOptimizer: false,
    tidyNames: false,
    renamePattern: '',
    renameReplacement: '',
    cast: '',
    permutePattern: '',
    permuteOrders: '',
    shardMegabytes: '',
    bareArray: false,
    slices: '1',
    axis: '0',
    files: '1',
    records: '',
    matrix: '',
    labels: '',
  };
}

export function taskOf({ format, content }: Form): ConvertRequest['task'] {
  return format === 'zip' ? 'extract' : format === 'recordio' ? content : 'tensors';
}

/** "1, 0; 3, 2, 0, 1" is an order for rank 2 and one for rank 4. */
function parseOrders(text: string): number[][] {
  return text
    .split(';')
    .map((order) => (order.match(/\d+/g) ?? []).map(Number))
    .filter(({ length }) => length > 0);
}

function whole(text: string, min: number): number {
  return Math.max(min, Math.floor(Number(text)) || 0);
}

export function requestOf(form: Form, query: TableQuery, selection: number[]): ConvertRequest {
  const { format, stem, records, matrix, labels, dropOptimizer, tidyNames, sorted } = form;
  const task = taskOf(form);
  if (task === 'copy' || task === 'extract') return { task, stem, records };
  if (task === 'sagemaker') return { task, stem, matrix, labels };
  if (task !== 'tensors') return { task, stem };
  const orders = parseOrders(form.permuteOrders);
  const reshard = { slices: whole(form.slices, 1), axis: whole(form.axis, 0), files: whole(form.files, 1) };
  return {
    task,
    stem,
    format: format === 'zip' ? 'recordio' : format,
    choice: { among: form.among === 'all' ? undefined : form.among === 'filter' ? 'filter' : selection, sorted, query },
    changes: {
      dropOptimizer,
      tidyNames,
      rename:
        form.renamePattern === '' ? undefined : { pattern: form.renamePattern, replacement: form.renameReplacement },
      cast: form.cast || undefined,
      permute: orders.length > 0 ? { pattern: form.permutePattern, orders } : undefined,
    },
    options: {
      shardBytes: Number(form.shardMegabytes) > 0 ? Math.ceil(Number(form.shardMegabytes) * 1e6) : undefined,
      bareArray: form.bareArray,
      reshard: reshard.slices > 1 || reshard.files > 1 ? reshard : undefined,
    },
  };
}
