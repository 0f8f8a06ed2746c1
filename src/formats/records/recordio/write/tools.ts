// What can be written besides tensors.
import type { ByteSource } from '../../../../core/io/byte-source';
import { fail } from '../../../../core/model/problem';
import type { Parsed, Tool } from '../../../writer';
import type { SAGEMAKER_OPTIONS } from '../options';
import type { RecordFile } from '../record-file';
import { planCopy, planIndexes } from './copy';
import { planPack } from './pack';
import { planSageMaker } from './sagemaker';
import { allOf, type RecordTool } from '../../write/selection';

export const copy: RecordTool<RecordFile> = {
  plan({ records, options, stem }) {
    const copies = options.records ?? allOf(records);
    return { ...planCopy(records, copies, stem), copies };
  },
};

export const index: RecordTool<RecordFile> = { plan: ({ records, stem }) => planIndexes(records, stem) };

export const pack: Tool<{ files: readonly ByteSource[] }> = { plan: ({ files, stem }) => planPack(files, stem) };

export const sageMaker: Tool<object, Parsed<typeof SAGEMAKER_OPTIONS>> = {
  plan: ({ options: { matrix, labels }, stem }) =>
    planSageMaker(matrix ?? fail('bad-option', 'Name the tensor that is the matrix.'), labels, stem),
};
