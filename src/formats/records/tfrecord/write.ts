// A subset or a repaired copy of a TFRecord file.
import type { ByteBuffer } from '../../../codecs/byte-buffer';
import { startCrc } from '../../../codecs/checksum';
import { maskCrc, shortCrc32c } from '../../../codecs/crc32c';
import { sumOf } from '../../../core/collections';
import type { ByteSource } from '../../../core/io/byte-source';
import { bytesOfView } from '../../../core/tensor/elements';
import { damageLoss, noteIf } from '../write/notes';
import { allOf, numbersIn, payloadsIn, type RecordTool } from '../write/selection';
import { FRAME_BYTES, HEADER_BYTES, headerOf } from './framing';
import type { TfRecordFile } from './record-file';

/** A record whose payload `write` adds. */
export function writeRecord(out: ByteBuffer, crc32c: (bytes: Uint8Array) => number, write: () => void): void {
  const start = out.length;
  out.uint(8, 0).uint(4, 0);
  write();
  const { written } = out;
  out.setUint32(start, written.length - start - HEADER_BYTES);
  out.setUint32(start + 8, maskCrc(shortCrc32c(written, start, start + 8)));
  out.uint(4, maskCrc(crc32c(written.subarray(start + HEADER_BYTES))));
}

async function* framed(payload: ByteSource): AsyncGenerator<Uint8Array> {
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
  const { file, compression } = records.shards.find((shard) => shard.compression !== 'none') ?? records.typical;
  const inflated = `${file} is in ${compression}, and the copy is not compressed. Read it without a compression_type.`;
  const notes = [...damageLoss(records), ...noteIf(compression !== 'none', 'change', inflated)];
  return { files: [{ name: `${stem}.tfrecord`, size, bytes }], notes, copies };
};
