// A subset or a repaired copy of a TFRecord file.
import { startCrc } from '../../../codecs/checksum';
import { maskCrc } from '../../../codecs/crc32c';
import { sumOf } from '../../../core/collections';
import type { ByteSource } from '../../../core/io/byte-source';
import type { Note } from '../../../core/model/output';
import { bytesOfView } from '../../../core/tensor/elements';
import { allOf, damageLoss, numbersIn, payloadsIn, type RecordTool } from '../write/selection';
import { FRAME_BYTES, headerOf } from './framing';
import type { TfRecordFile } from './record-file';

export async function* framed(payload: ByteSource): AsyncGenerator<Uint8Array> {
  const crc = await startCrc('crc32c');
  yield headerOf(payload.size);
  for await (const chunk of payload.stream(0, payload.size)) {
    crc.update(chunk);
    yield chunk;
  }
  yield bytesOfView(Uint32Array.of(maskCrc(crc.finish())));
}

export const plan: RecordTool<TfRecordFile>['plan'] = ({ records, options, stem }) => {
  const copies = options.records ?? allOf(records);
  async function* bytes(): AsyncGenerator<Uint8Array> {
    for await (const [, payload] of payloadsIn(records, copies)) yield* framed(payload);
  }
  const size = sumOf(numbersIn(copies), (number) => records.place(number).length + FRAME_BYTES);
  const { file, compression } = records;
  const inflated: Note = {
    kind: 'change',
    message: `${file} is in ${compression}, and the copy is not compressed. Read it without a compression_type.`,
  };
  const notes = [...damageLoss(records), ...(compression === 'none' ? [] : [inflated])];
  return { files: [{ name: `${stem}.tfrecord`, size, bytes }], notes, copies };
};
