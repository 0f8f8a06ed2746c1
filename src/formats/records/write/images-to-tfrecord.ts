// RecordIO's images as Examples, under the names that TensorFlow's ImageNet scripts gave the features.
import { ByteBuffer } from '../../../codecs/byte-buffer';
import { crcFunction } from '../../../codecs/checksum';
import { imageSize } from '../../../codecs/image-size';
import { imageTypeOf, isPicture, isTiff } from '../../../codecs/image-type';
import { remembered, sumOf } from '../../../core/collections';
import { encodeText } from '../../../core/io/bytes';
import type { Note } from '../../../core/model/output';
import type { Ranges, RecordItem, RecordSet } from '../../../core/model/records';
import { counted, listed } from '../../../core/text/humanize';
import { areWhole } from '../labels';
import { irHeader } from '../recordio/payloads/ir-header';
import type { RecordFile } from '../recordio/record-file';
import { writeRecord } from '../tfrecord/write';
import { writeExample, type FeatureToWrite } from '../tfrecord/write-example';
import { damageLoss, LeftOut, noteIf } from './notes';
import { allOf, itemsIn, numbersIn, type RecordTool } from './selection';

const FEATURES = {
  image: 'image/encoded',
  format: 'image/format',
  height: 'image/height',
  width: 'image/width',
  label: 'image/class/label',
  name: 'image/filename',
  id: 'image/id',
};
/** About what the framing and the other features add to an image. */
const OVERHEAD_BYTES = 150;

/** For the few words that every Example has. */
const bytesOf = remembered(encodeText);

export const plan: RecordTool<RecordFile>['plan'] = ({ records, options, stem }) => {
  const ranges = options.records ?? allOf(records);
  const { labels, hasNames } = records.summary();
  const hasHeaders = records.typical.kind === irHeader;
  const leftOut = new LeftOut();
  const lost = { keys: 0, secondIds: 0, sizes: 0 };
  let labelKind: 'int64' | 'float' = 'int64';

  function featuresOf({ content, labels, name, key, ids }: RecordItem, format: string): FeatureToWrite[] {
    const features: FeatureToWrite[] = [
      { name: bytesOf(FEATURES.image), kind: 'bytes', value: content },
      { name: bytesOf(FEATURES.format), kind: 'bytes', value: bytesOf(format) },
    ];
    const size = imageSize(content);
    if (size) {
      features.push({ name: bytesOf(FEATURES.height), kind: 'int64', value: [size.height] });
      features.push({ name: bytesOf(FEATURES.width), kind: 'int64', value: [size.width] });
    } else lost.sizes++;
    if (labels?.type === 'float32' || labels?.type === 'float64')
      features.push({ name: bytesOf(FEATURES.label), kind: labelKind, value: labels.values });
    if (name !== undefined) features.push({ name: bytesOf(FEATURES.name), kind: 'bytes', value: encodeText(name) });
    if (ids) features.push({ name: bytesOf(FEATURES.id), kind: 'int64', value: [ids[0]] });
    if (key !== undefined && key !== ids?.[0].toString()) lost.keys++;
    if (ids?.[1]) lost.secondIds++;
    return features;
  }

  async function* bytes(): AsyncGenerator<Uint8Array> {
    // TensorFlow needs one type for a feature in all records.
    if (labels && !(await haveWholeLabels(records, ranges))) labelKind = 'float';
    const [out, crc32c] = [new ByteBuffer(), await crcFunction('crc32c')];
    for await (const items of itemsIn(records, ranges)) {
      for (const item of items) {
        const format = isTiff(item.content) ? 'tiff' : imageTypeOf(item.content)?.mime.slice('image/'.length);
        if (format) writeRecord(out, crc32c, () => writeExample(out, featuresOf(item, format)));
        else leftOut.add(item.number);
      }
      yield out.take();
    }
    leftOut.refuseIfAll(ranges, records.file);
  }

  const parts = [
    `the image's own bytes in ${FEATURES.image}`,
    `its type in ${FEATURES.format}`,
    `its size in ${FEATURES.height} and ${FEATURES.width}`,
    labels && `its labels in ${FEATURES.label}`,
    hasNames && `its name in ${FEATURES.name}`,
    hasHeaders && `its id in ${FEATURES.id}`,
  ];
  const notes: Note[] = [
    ...damageLoss(records),
    { kind: 'change', message: `Each record becomes an Example with ${listed(parts.flatMap((part) => part || []))}.` },
    {
      kind: 'info',
      message: 'TFRecord has no index. Records that hold no image are left out, and counted at the end.',
    },
  ];
  const afterwards = (): Note[] => {
    const keys = `The .idx keys of ${counted(lost.keys, 'record')} are not carried over, and are not their ids.`;
    const secondIds = `The id2 of ${counted(lost.secondIds, 'record')} is not 0, and is not carried over.`;
    const sizes = `${counted(lost.sizes, 'image is', 'images are')} too damaged to give a height and a width.`;
    const type = labelKind === 'int64' ? 'int64, as all are whole numbers' : 'float32, as not all are whole numbers';
    return [
      ...leftOut.notes(),
      ...noteIf(lost.keys > 0, 'loss', keys),
      ...noteIf(lost.secondIds > 0, 'loss', secondIds),
      ...noteIf(lost.sizes > 0, 'loss', sizes),
      ...noteIf(labels !== undefined, 'info', `The labels are ${type}.`),
    ];
  };
  const size = sumOf(numbersIn(ranges), (number) => records.place(number).length + OVERHEAD_BYTES);
  return {
    files: [{ name: `${stem}.tfrecord`, size, estimated: true, bytes }],
    notes,
    afterwards,
    copies: ranges,
    compared: imagesAndLabels,
    recordsLeftOut: () => leftOut.count,
  };
};

async function haveWholeLabels(records: RecordSet, ranges: Ranges): Promise<boolean> {
  for await (const items of itemsIn(records, ranges)) if (!items.every(({ labels }) => areWhole(labels))) return false;
  return true;
}

/** What a conversion of images must keep: each one's bytes, name and labels. Only whole labels are finer than float32. */
async function* imagesAndLabels(records: RecordSet, ranges: Ranges): AsyncGenerator<Uint8Array[]> {
  for await (const items of itemsIn(records, ranges)) {
    yield items.flatMap(({ content, name = '', labels }) => {
      const numbers = labels?.values.map(Number).map((label) => (Number.isInteger(label) ? label : Math.fround(label)));
      return isPicture(content) ? [content, encodeText(`${numbers?.join() ?? ''}\t${name}`)] : [];
    });
  }
}
