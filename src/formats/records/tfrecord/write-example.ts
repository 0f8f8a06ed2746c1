// Writes a tf.train.Example. Each message begins with its length, so all lengths are worked out before a byte is written.
import type { ByteBuffer } from '../../../codecs/byte-buffer';

export type FeatureToWrite = { name: Uint8Array } & (
  | { kind: 'bytes'; value: Uint8Array }
  | { kind: 'float'; value: number[] }
  | { kind: 'int64'; value: (number | bigint)[] }
);

/** Of a delimited field, by its number. */
const tagOf = (field: number): number => (field << 3) | 2;
const KIND_FIELDS = { bytes: 1, float: 2, int64: 3 };

function varintBytes(value: number | bigint): number {
  if (value < 0) return 10;
  if (value >= 2 ** 31) return Math.ceil(value.toString(2).length / 7);
  return Math.ceil((32 - Math.clz32(Number(value) | 1)) / 7);
}

function fieldBytes(length: number): number {
  return 1 + varintBytes(length) + length;
}

function runBytes(feature: FeatureToWrite): number {
  if (feature.kind === 'int64') return feature.value.reduce<number>((sum, value) => sum + varintBytes(value), 0);
  return feature.value.length * (feature.kind === 'float' ? 4 : 1);
}

export function writeExample(out: ByteBuffer, features: FeatureToWrite[]): void {
  const begin = (field: number, length: number): void => void out.uint(1, tagOf(field)).varint(length);
  const runs = features.map(runBytes);
  const entries = features.map(
    ({ name }, at) => fieldBytes(name.length) + fieldBytes(fieldBytes(fieldBytes(runs[at]))),
  );
  begin(
    1,
    entries.reduce((sum, length) => sum + fieldBytes(length), 0),
  );
  features.forEach((feature, at) => {
    begin(1, entries[at]);
    begin(1, feature.name.length);
    out.bytes(feature.name);
    begin(2, fieldBytes(fieldBytes(runs[at])));
    begin(KIND_FIELDS[feature.kind], fieldBytes(runs[at]));
    begin(1, runs[at]);
    if (feature.kind === 'bytes') out.bytes(feature.value);
    else if (feature.kind === 'float') for (const value of feature.value) out.float32(value);
    else for (const value of feature.value) out.varint(value);
  });
}
