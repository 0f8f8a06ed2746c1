// TFRecord files, for what no sample has.
import { maskedCrc32c } from '../codecs/checksum';
import { concatBytes, encodeText } from '../core/io/bytes';
import { field } from './built-files';
import { join, u32, u64 } from './oversized-files';

export async function tfRecords(payloads: Uint8Array[]): Promise<Uint8Array> {
  const framed = async (payload: Uint8Array): Promise<Uint8Array> =>
    join(
      u64(payload.length),
      u32(await maskedCrc32c(join(u64(payload.length)))),
      payload,
      u32(await maskedCrc32c(payload)),
    );
  return concatBytes(await Promise.all(payloads.map(framed)));
}

/** Numbers are int64s, one to a field, which is the spelling that TensorFlow reads and does not write. */
export function example(features: Record<string, (Uint8Array | string)[] | number[]>): Uint8Array {
  const entries = Object.entries(features).map(([name, values]) => {
    const items = values.map((value) => field(1, typeof value === 'string' ? encodeText(value) : value));
    const list = field(typeof values[0] === 'number' ? 3 : 1, concatBytes(items));
    return field(1, concatBytes([field(1, encodeText(name)), field(2, list)]));
  });
  return field(1, concatBytes(entries));
}
