// Each tensor becomes a record that is a complete one-tensor safetensors file. `tensor-records.ts` reads them back.
import { buildHeader, dataBytes, refuses as safetensorsRefuses, storedBytes } from '../../../safetensors-header';
import { bandsOf, wholeBox, type Box, type Shape } from '../../../../core/model/box';
import { encodeText } from '../../../../core/io/bytes';
import { sumOf } from '../../../../core/collections';
import type { OutputPlan } from '../../../../core/model/output';
import { metadataLoss } from '../../../metadata-loss';
import type { OutputPart, OutputTensor, WriteRequest } from '../../../writer';
import { LENGTH_MASK } from '../framing';
import { recordBytes, RecordWriter, type Payload } from './record-writer';
import { cutMetadata, MAX_HEAD_BYTES } from '../payloads/tensor-records';
import { indexFile } from '../../write/text-output';

export { holds } from '../../../safetensors-header';

/** Leaves ample room in a record's head for its shapes. */
const MAX_NAME_BYTES = MAX_HEAD_BYTES / 2;

export function refuses(tensor: Pick<OutputTensor, 'name' | 'dtype' | 'shape'>): string | undefined {
  const isLong = encodeText(JSON.stringify(tensor.name)).length > MAX_NAME_BYTES;
  return isLong ? 'the name is too long for the header of a record' : safetensorsRefuses(tensor);
}

export function plan({ stem, tensors, metadata }: WriteRequest): OutputPlan {
  const byTensor = tensors.map((tensor) => tensor.cut(boxesOf(tensor)));
  const parts = byTensor.flat();
  const payloads = byTensor.flatMap((own) =>
    own.map((part) => payloadOf(part.tensor, own.length > 1 ? part : undefined)),
  );
  const writer = new RecordWriter();
  async function* bytes(): AsyncGenerator<Uint8Array> {
    for (const [at, payload] of payloads.entries()) {
      yield* writer.write(payload);
      await parts[at].finish();
    }
  }
  const size = sumOf(payloads, ({ length }) => recordBytes(length));
  const notes = metadataLoss(metadata, 'a RecordIO file');
  const cut = tensors.filter((_, index) => byTensor[index].length > 1).map(({ name }) => name);
  if (cut.length > 0) {
    notes.push({ kind: 'change', message: 'Cut into several records, as one must stay under 512 MiB.', tensors: cut });
  }
  return {
    files: [
      { name: `${stem}.rec`, size, estimated: true, bytes },
      indexFile(stem, { count: payloads.length, bytes: size }, () =>
        payloads.map((_, at) => [at, writer.offsets.at(at)]),
      ),
    ],
    notes,
    afterwards: () => writer.splitNotes(),
  };
}

/** The whole tensor if it fits in a record, and otherwise boxes that are cut along its first axes. */
export function boxesOf(tensor: OutputTensor): Box[] {
  const { dtype, shape } = tensor;
  if (payloadOf(tensor).length <= LENGTH_MASK) return [wholeBox(shape)];
  const max = (LENGTH_MASK + 1 - MAX_HEAD_BYTES) / storedBytes(dtype, [1]);
  const boxes = [...bandsOf(wholeBox(shape), max)];
  return boxes.every(({ size }) => Number.isInteger(storedBytes(dtype, size))) ? boxes : pairedBands(shape, max);
}

/** For 4-bit values, of which a record needs an even number: an even axis is cut only between pairs. */
function pairedBands(shape: Shape, max: number): Box[] {
  const axis = shape.findIndex((length) => length % 2 === 0);
  const doubled = (values: Shape): number[] => values.with(axis, 2 * values[axis]);
  return [...bandsOf(wholeBox(shape.with(axis, shape[axis] / 2)), max / 2)].map(({ start, size }) => ({
    start: doubled(start),
    size: doubled(size),
  }));
}

function payloadOf(tensor: OutputTensor, part?: OutputPart): Payload {
  const { name, dtype } = tensor;
  const box = part?.box;
  const shape = box?.size ?? tensor.shape;
  const header = buildHeader([{ name, dtype, shape }], box && cutMetadata(tensor.shape, box.start));
  return {
    subject: `Tensor "${name}"`,
    length: header.length + storedBytes(dtype, shape),
    async *chunks() {
      yield header;
      yield* dataBytes(dtype, (part ?? tensor).read());
    },
  };
}
