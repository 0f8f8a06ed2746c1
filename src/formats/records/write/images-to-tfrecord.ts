// RecordIO's images as Examples, under the names that TensorFlow's ImageNet scripts gave the features.
import { imageTypeOf, isTiff } from '../../../codecs/image-type';
import { sumOf } from '../../../core/collections';
import { memorySource, readBytes } from '../../../core/io/byte-source';
import { encodeText } from '../../../core/io/bytes';
import { checkLimit } from '../../../core/model/limits';
import type { Note } from '../../../core/model/output';
import type { Ranges, RecordRow } from '../../../core/model/records';
import { counted, grouped, listed } from '../../../core/text/humanize';
import { irHeader, readIrHeader } from '../recordio/payloads/ir-header';
import type { RecordFile } from '../recordio/record-file';
import { exampleBytes } from '../tfrecord/example';
import { framed } from '../tfrecord/write';
import { allOf, damageLoss, LeftOut, numbersIn, payloadsIn, rowsIn, type RecordTool } from './selection';

const FEATURES = {
  image: 'image/encoded',
  format: 'image/format',
  label: 'image/class/label',
  name: 'image/filename',
  id: 'image/id',
};
/** About what the framing and the other features add to an image. */
const OVERHEAD_BYTES = 110;

export const plan: RecordTool<RecordFile>['plan'] = ({ records, options, stem }) => {
  const ranges = options.records ?? allOf(records);
  const { payload: kind, labels, hasNames } = records.summary();
  const hasHeaders = kind === irHeader.name;
  const leftOut = new LeftOut();
  const lost = { keys: 0, secondIds: 0 };
  let areWhole = true;

  async function* bytes(): AsyncGenerator<Uint8Array> {
    // TensorFlow needs one type for a feature in all records.
    areWhole = !labels || (await areWholeNumbers(records, ranges));
    for await (const [number, source] of payloadsIn(records, ranges)) {
      checkLimit('itemBytes', source.size, `Record ${grouped(number)} of ${records.file}`);
      const payload = await readBytes(source, 0, source.size);
      const header = hasHeaders ? await readIrHeader(memorySource(records.file, payload)) : undefined;
      const image = payload.subarray(header?.contentOffset);
      const format = isTiff(image) ? 'tiff' : imageTypeOf(image)?.mime.replace('image/', '');
      if (!format) {
        leftOut.add(number);
        continue;
      }
      const [row] = await records.rows(number, number + 1, Infinity);
      const own = labelsOf(row);
      const features: Parameters<typeof exampleBytes>[0] = [
        [FEATURES.image, image],
        [FEATURES.format, encodeText(format)],
      ];
      if (own.length > 0)
        features.push([FEATURES.label, areWhole ? BigInt64Array.from(own, BigInt) : Float32Array.from(own)]);
      if (row.name !== undefined) features.push([FEATURES.name, encodeText(row.name)]);
      if (header) features.push([FEATURES.id, BigInt64Array.of(header.id)]);
      if (row.key !== undefined && row.key !== String(header?.id)) lost.keys++;
      if (header?.id2) lost.secondIds++;
      yield* framed(memorySource(records.file, exampleBytes(features)));
    }
    leftOut.refuseIfAll(ranges, records.file);
  }

  const parts = [
    `the image's own bytes in ${FEATURES.image}`,
    `its type in ${FEATURES.format}`,
    labels && `its labels in ${FEATURES.label}`,
    hasNames && `its name in ${FEATURES.name}`,
    hasHeaders && `its id in ${FEATURES.id}`,
  ];
  const notes: Note[] = [
    ...damageLoss(records),
    {
      kind: 'change',
      message: `Each record becomes an Example with ${listed(parts.flatMap((part) => part || []))}. There is no height or width.`,
    },
    {
      kind: 'info',
      message: 'TFRecord has no index. Records that hold no image are left out, and counted at the end.',
    },
  ];
  const afterwards = (): Note[] => {
    const losses = [
      lost.keys > 0 && `The .idx keys of ${counted(lost.keys, 'record')} are not carried over, and are not their ids.`,
      lost.secondIds > 0 && `The id2 of ${counted(lost.secondIds, 'record')} is not 0, and is not carried over.`,
    ];
    const type = areWhole ? 'int64, as all are whole numbers' : 'float32, as not all are whole numbers';
    return [
      ...leftOut.notes(),
      ...losses.flatMap((message): Note[] => (message ? [{ kind: 'loss', message }] : [])),
      ...(labels ? [{ kind: 'info' as const, message: `The labels are ${type}.` }] : []),
    ];
  };
  const size = sumOf(numbersIn(ranges), (number) => records.place(number).length + OVERHEAD_BYTES);
  return {
    files: [{ name: `${stem}.tfrecord`, size, estimated: true, bytes }],
    notes,
    afterwards,
    recordsLeftOut: () => leftOut.count,
  };
};

/** As MXNet has them, in float32. A row has the shortest text that gives each. */
function labelsOf({ labels }: RecordRow): number[] {
  return labels?.first.map((text) => Math.fround(Number(text.replace('Inf', 'Infinity')))) ?? [];
}

async function areWholeNumbers(records: RecordFile, ranges: Ranges): Promise<boolean> {
  for await (const row of rowsIn(records, ranges, Infinity))
    if (!labelsOf(row).every(Number.isSafeInteger)) return false;
  return true;
}
