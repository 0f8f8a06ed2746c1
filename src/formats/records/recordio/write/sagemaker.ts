// A matrix as SageMaker RecordIO-protobuf: a record for each row, as the SDK's `write_numpy_to_dense_tensor` has it.
import { bytesField, packedVarints } from '../../../../codecs/protobuf/write';
import { shapeText, volume } from '../../../../core/model/box';
import { concatBytes, encodeText } from '../../../../core/io/bytes';
import { bytesOf, isIntegral, kindOf } from '../../../../core/model/dtype';
import { bytesOfView, numericBytes, toNumbers } from '../../../../core/tensor/elements';
import { checkLimit } from '../../../../core/model/limits';
import type { Note, OutputPlan } from '../../../../core/model/output';
import { counted, grouped } from '../../../../core/text/humanize';
import { fail } from '../../../../core/model/problem';
import type { OutputTensor, Parsed } from '../../../writer';
import { SAGEMAKER_OPTIONS } from '../options';
import { recordBytes, wholeRecord } from './record-writer';
import { FEATURE_TYPES, MAP_FIELDS, TENSOR_FIELDS, type FeatureType } from '../payloads/sagemaker-record';

const ENTRY_NAME = bytesField(1, [encodeText('values')]);

/** A tensor that gives each record one entry. */
interface Part {
  tensor: OutputTensor;
  map: keyof typeof MAP_FIELDS;
  type: FeatureType;
  width: number;
}

export function plan({ stem, options }: { stem: string; options: Parsed<typeof SAGEMAKER_OPTIONS> }): OutputPlan {
  const { matrix = fail('bad-option', 'Name the tensor that is the matrix.'), labels } = options;
  checkShapes(matrix, labels);
  const [rows, width] = matrix.shape;
  const parts: Part[] = [{ tensor: matrix, map: 'features', type: featureType(matrix), width }];
  if (labels) parts.push({ tensor: labels, map: 'label', type: featureType(labels), width: 1 });
  checkLimit('itemBytes', width * bytesOf(parts[0].type), `A row of tensor "${matrix.name}"`);

  async function* bytes(): AsyncGenerator<Uint8Array> {
    const labelEntries = labels && entriesOf(parts[1]);
    for await (const features of entriesOf(parts[0])) {
      const label = await labelEntries?.next();
      const message = label?.value ? concatBytes([features, label.value]) : features;
      yield* wholeRecord({
        subject: `A row of tensor "${matrix.name}"`,
        length: message.length,
        async *chunks() {
          yield message;
        },
      });
    }
    // A stored checksum is only checked at the end of a read.
    await labelEntries?.next();
  }
  const blank = concatBytes(parts.map((part) => entry(part, new Uint8Array(part.width * bytesOf(part.type)))));
  const estimated = parts.some(({ type }) => type === 'int32');
  return {
    files: [{ name: `${stem}.pbr`, size: rows * recordBytes(blank.length), estimated, bytes }],
    notes: parts.flatMap(typeNotes),
  };
}

function checkShapes({ name, shape }: OutputTensor, labels: OutputTensor | undefined): void {
  if (shape.length !== 2 || volume(shape) === 0) {
    const message = `Tensor "${name}" has the shape ${shapeText(shape)}. Choose a matrix that has a row for each example, and is not empty.`;
    fail('unsupported', message, { tensor: name });
  }
  if (labels && (labels.shape[0] !== shape[0] || volume(labels.shape) !== shape[0])) {
    const message = `Tensor "${labels.name}" has the shape ${shapeText(labels.shape)}, but "${name}" has ${counted(shape[0], 'row')}. Choose a vector with one label for each row.`;
    fail('unsupported', message, { tensor: labels.name });
  }
}

function featureType({ name, dtype }: OutputTensor): FeatureType {
  if (isIntegral(dtype)) return 'int32';
  if (kindOf(dtype) === 'float') return FEATURE_TYPES.find((type) => type === dtype) ?? 'float32';
  const message = `Tensor "${name}" is ${dtype}, which SageMaker records cannot hold. Choose a tensor of floats or integers.`;
  return fail('unsupported', message, { tensor: name });
}

function typeNotes({ tensor: { name, dtype }, type }: Part): Note[] {
  if (dtype === type) return [];
  const mayNotFit = bytesOf(dtype) === 8 || dtype === 'uint32';
  const outcome = mayNotFit ? 'Writing stops if a value does not fit.' : 'Every value fits.';
  return [
    { kind: 'change', message: `${dtype} becomes ${type}, as SageMaker has no ${dtype}. ${outcome}`, tensors: [name] },
  ];
}

function entry({ map, type }: Part, values: Uint8Array): Uint8Array {
  const packed = bytesField(1, [type === 'int32' ? packedVarints(type, values) : values]);
  return bytesField(MAP_FIELDS[map], [ENTRY_NAME, bytesField(2, [bytesField(TENSOR_FIELDS[type], [packed])])]);
}

async function* entriesOf(part: Part): AsyncGenerator<Uint8Array, undefined> {
  const row = new Uint8Array(part.width * bytesOf(part.type));
  let filled = 0;
  for await (const elements of part.tensor.read()) {
    const values = asFeatureType(part, numericBytes(elements));
    for (let at = 0; at < values.length;) {
      const piece = values.subarray(at, at + row.length - filled);
      row.set(piece, filled);
      at += piece.length;
      filled = (filled + piece.length) % row.length;
      if (filled === 0) yield entry(part, row);
    }
  }
}

function asFeatureType({ tensor: { name, dtype }, type }: Part, bytes: Uint8Array): Uint8Array {
  if (dtype === type) return bytes;
  const numbers = toNumbers(dtype, bytes);
  if (type !== 'int32') return bytesOfView(new Float32Array(numbers));
  const misfit = numbers.find((value) => value !== (value | 0));
  if (misfit !== undefined) {
    const message = `Tensor "${name}" has a value near ${grouped(misfit)}, which does not fit in SageMaker's int32. Choose another tensor.`;
    fail('limit', message, { tensor: name });
  }
  return bytesOfView(new Int32Array(numbers));
}
