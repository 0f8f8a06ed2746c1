// What can be written besides tensors.
import type { ByteSource } from '../../../core/io/byte-source';
import { fail } from '../../../core/model/problem';
import type { Parsed, Tool } from '../../writer';
import type { RECORD_OPTIONS, SAGEMAKER_OPTIONS } from '../options';
import type { RecordFile } from '../record-file';
import { planCopy, planIndex } from './copy';
import { planExtract } from './extract';
import { planPack } from './pack';
import { planSageMaker } from './sagemaker';
import { allOf } from './selection';

type RecordTool = Tool<{ records: RecordFile }, Parsed<typeof RECORD_OPTIONS>>;

export const extract: RecordTool = {
  plan: ({ records, options, stem }) => planExtract(records, options.records ?? allOf(records), stem),
};

export const copy: RecordTool = {
  plan({ records, options, stem }) {
    const copies = options.records ?? allOf(records);
    return { ...planCopy(records, copies, stem), copies };
  },
};

export const index: RecordTool = { plan: ({ records, stem }) => planIndex(records, stem) };

export const pack: Tool<{ files: readonly ByteSource[] }> = { plan: ({ files, stem }) => planPack(files, stem) };

export const sageMaker: Tool<object, Parsed<typeof SAGEMAKER_OPTIONS>> = {
  plan: ({ options: { matrix, labels }, stem }) =>
    planSageMaker(matrix ?? fail('bad-option', 'Name the tensor that is the matrix.'), labels, stem),
};
