import { hasMagic } from '../../../core/io/bytes';
import type { Format, Probe } from '../../format';
import { RECORDIO, TFRECORD } from '../names';
import { RECORD_OPTIONS } from '../options';
import { MAGIC_TEXT } from './framing';
import { SAGEMAKER_OPTIONS } from './options';

/** A file whose start is damaged has no magic there. Then its name, and a magic further on, have to do. */
function hasDamagedStart({ path, head, tail }: Probe): boolean {
  const hasOne = (bytes: Uint8Array): boolean => bytes.some((_, at) => hasMagic(bytes, MAGIC_TEXT, at));
  return /\.(rec|pbr|recordio)$/i.test(path) && (hasOne(head) || hasOne(tail));
}

/** `train.idx` goes with `train.rec`, and so does `train.rec.idx`. */
function recordPaths({ path }: Probe): string[] {
  const stem = /^(.+)\.(idx|lst)$/i.exec(path)?.[1];
  return stem === undefined ? [] : [`${stem}.rec`, stem];
}

export const recordio = {
  ...RECORDIO,
  matches: (probe) => hasMagic(probe.head, MAGIC_TEXT) || hasDamagedStart(probe),
  leadsFrom: recordPaths,
  reader: () => import('./read'),
  outputs: [
    {
      id: 'extract',
      label: 'A file for each record, and their labels',
      from: 'records',
      sources: [RECORDIO, TFRECORD],
      target: { id: 'zip', label: 'Extract the records to a zip' },
      options: RECORD_OPTIONS,
      load: () => import('../write/extract'),
    },
    {
      id: 'copy',
      label: 'The records, with a fresh .idx',
      from: 'records',
      options: RECORD_OPTIONS,
      load: async () => (await import('./write/copy')).copy,
    },
    {
      id: 'index',
      label: 'Only an .idx for this file',
      from: 'records',
      companion: true,
      options: [],
      load: async () => (await import('./write/copy')).index,
    },
    {
      id: 'images',
      label: 'An image record for each image',
      from: 'records',
      sources: [TFRECORD],
      needsImages: true,
      options: RECORD_OPTIONS,
      load: () => import('../write/images-to-recordio'),
    },
    {
      id: 'tensors',
      label: 'A safetensors record for each tensor',
      from: 'tensors',
      options: [],
      load: () => import('./write/tensors'),
    },
    {
      id: 'sagemaker',
      label: 'SageMaker protobuf, from a matrix',
      from: 'named tensors',
      options: SAGEMAKER_OPTIONS,
      load: () => import('./write/sagemaker'),
    },
    {
      id: 'pack',
      label: 'The images, with a label for each folder',
      from: 'images',
      options: [],
      load: () => import('./write/pack'),
    },
  ],
} as const satisfies Format;
