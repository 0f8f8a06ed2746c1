import { isPicture } from '../../../codecs/image-type';
import { encodeText } from '../../../core/io/bytes';
import type { Ranges, RecordSet } from '../../../core/model/records';
import { itemsIn } from './selection';

/** What a conversion of images must keep: each one's bytes, name and labels. Only whole labels are finer than float32. */
export async function* imagesAndLabels(records: RecordSet, ranges: Ranges): AsyncGenerator<Uint8Array[]> {
  for await (const items of itemsIn(records, ranges)) {
    yield items.flatMap(({ content, name = '', labels }) => {
      const numbers = labels?.values.map(Number).map((label) => (Number.isInteger(label) ? label : Math.fround(label)));
      return isPicture(content) ? [content, encodeText(`${numbers?.join() ?? ''}\t${name}`)] : [];
    });
  }
}
