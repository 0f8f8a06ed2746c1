import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bytesOf } from '../../core/model/dtype';
import { bytesOfView, viewAs } from '../../core/tensor/elements';
import { caster } from './cast';
import { float32ToBfloat16, float32ToFloat16 } from './float-bits';

const fixture = (name) => new Uint8Array(readFileSync(new URL(`../../../e2e/corpus/casts/${name}`, import.meta.url)));
const { casts } = JSON.parse(new TextDecoder().decode(fixture('expected.json')));

function inputOf(dtype) {
  if (bytesOf(dtype) > 2) return fixture(`${dtype}.bin`);
  return bytesOfView((bytesOf(dtype) === 1 ? new Uint8Array(256) : new Uint16Array(65536)).map((_, code) => code));
}

test.each(casts)('$from to $to is bit for bit what NumPy and ml_dtypes give', ({ from, to, sha256 }) => {
  expect(
    createHash('sha256')
      .update(caster(from, to)(inputOf(from)))
      .digest('hex'),
  ).toBe(sha256);
});

test.each([
  ['bfloat16', float32ToBfloat16],
  ['float16', float32ToFloat16],
] as const)('the kernel for %s gives what its plain twin does, on either side of every tie', (to, twin) => {
  const ends = [0, 1, 0xfff];
  const bits = new Int32Array(ends.length * 2 ** 20 + 3).map((_, at) => ((at / 3) << 12) | ends[at % 3]);
  const codes = viewAs(Uint16Array, caster('float32', to)(bytesOfView(bits)));
  expect(bits.findIndex((word, at) => twin(word) !== codes[at])).toBe(-1);
});

test.each([
  ['int4', Uint8Array.of(0x08, 0x0f, 0x07), 'int8', Int8Array.of(-8, -1, 7)],
  ['qint32', Int32Array.of(-(2 ** 31), 2 ** 31 - 1), 'int32', Int32Array.of(-(2 ** 31), 2 ** 31 - 1)],
  ['uint16', Uint16Array.of(0, 65535), 'int32', Int32Array.of(0, 65535)],
  ['uint32', Uint32Array.of(1, 2 ** 32 - 1), 'int64', BigInt64Array.of(1n, 2n ** 32n - 1n)],
] as const)('%s widens exactly', (from, values, to, widened) => {
  expect(caster(from, to)(bytesOfView(values))).toEqual(bytesOfView(widened));
});
