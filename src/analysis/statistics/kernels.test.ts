// The kernels against their plain twins, which are loaded a second time as in a browser without WebAssembly SIMD.
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { bytesOfView } from '../../core/tensor/elements';

async function load() {
  return {
    ...(await import('../../kernels/kernels')),
    ...(await import('../../codecs/checksum')),
    ...(await import('../../codecs/cursor')),
    ...(await import('../../codecs/protobuf/varints')),
    ...(await import('../comparison/difference')),
    ...(await import('./histogram')),
    ...(await import('./summary')),
  };
}
const simd = await load();
vi.resetModules();
vi.stubGlobal('WebAssembly', {});
await import('../../kernels/kernels');
vi.unstubAllGlobals();
const plain = await load();
const both = (work) => Promise.all([simd, plain].map(work));

const SPECIAL = [NaN, Infinity, -Infinity, 0, -0, 1e-45, -1e-45, 1e-39, 3.4e38, -3.4e38];
const length = fc.oneof(fc.nat(40), fc.integer({ min: 2000, max: 5500 }), fc.integer({ min: 16_380, max: 40_000 }));

function randomWords(count, seed) {
  return new Uint32Array(count).map(() => {
    seed = (seed + 0x9e3779b9) | 0;
    const mixed = Math.imul(seed ^ (seed >>> 16), 0x21f0aaad);
    return Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) ^ (mixed >>> 13);
  });
}

/** Arbitrary bits or noise about some centre, with special values strewn in, at an odd place in its buffer. */
const float32sOf = (count) =>
  fc
    .record({
      seed: fc.integer(),
      centre: fc.constantFrom('any bits', 0, 1, -1e6),
      specials: fc.subarray(SPECIAL),
      oneIn: fc.constantFrom(1, 2, 1000, 30_000),
      offset: fc.nat(3),
    })
    .map(({ seed, centre, specials, oneIn, offset }) => {
      const words = randomWords(count + offset, seed).subarray(offset);
      const values = new Float32Array(words.buffer, words.byteOffset, count);
      words.forEach((word, i) => {
        if (specials.length > 0 && (word >>> 8) % oneIn === 0) values[i] = specials[word % specials.length];
        else if (centre !== 'any bits') values[i] = centre + word / 2 ** 31 - 1;
      });
      return values;
    });
const float32s = length.chain(float32sOf);
const runLength = fc.constantFrom(1001, 16_387, 2 ** 18);

async function* runsOf(array, step) {
  for (let at = 0; at < array.length; at += step) yield bytesOfView(array.subarray(at, at + step));
}

/** Sums differ in their last bits with their order, and either zero can be an extreme. */
const signless = (value) => JSON.parse(JSON.stringify(value));
const expectClose = (a, b, scale) => expect(Math.abs(a - b)).toBeLessThanOrEqual(1e-10 * scale);

test('one copy has the kernels, and the other has not', () => {
  expect(simd.sharedKernels).toBeDefined();
  expect(plain.sharedKernels).toBeUndefined();
});

test('float32 summaries agree', () =>
  fc.assert(
    fc.asyncProperty(float32s, runLength, async (values, step) => {
      const [a, b] = await both(({ summarize }) => summarize('float32', values.length, () => runsOf(values, step)));
      const exactPart = ({ stats, spread }) => signless({ ...stats, mean: 0, std: 0, spread });
      expect(exactPart(a)).toEqual(exactPart(b));
      expectClose(a.stats.mean, b.stats.mean, Math.abs(b.stats.mean) + b.stats.std);
      expectClose(a.stats.std, b.stats.std, 10 * b.stats.std);
    }),
  ));

test.each(['bfloat16', 'float16', 'int8', 'float8_e5m2'])('%s summaries agree', (dtype) =>
  fc.assert(
    fc.asyncProperty(length, fc.integer(), runLength, async (count, seed, step) => {
      const Codes = dtype.endsWith('16') ? Uint16Array : Uint8Array;
      const codes = new Codes(randomWords(count + 1, seed)).subarray(1);
      const [a, b] = await both(({ summarize }) => summarize(dtype, count, () => runsOf(codes, step)));
      expect(signless(a)).toEqual(signless(b));
    }),
    { numRuns: 15 },
  ),
);

/** Of up to `bits` bits about a centre, wrapped as the type wraps them. */
const integersOf = (Type) =>
  fc
    .tuple(length, fc.integer(), fc.integer({ min: 0, max: 64 }), fc.constantFrom(0n, -5n, 2n ** 24n, 2n ** 62n))
    .map(([count, seed, bits, centre]) => {
      const wide = new BigUint64Array(randomWords(2 * count, seed).buffer).map((n) => centre + BigInt.asUintN(bits, n));
      return Type.BYTES_PER_ELEMENT === 8 ? new Type(wide) : Type.from(wide, (n) => Number(BigInt.asIntN(32, n)));
    });

test.each([
  ['int32', Int32Array],
  ['uint32', Uint32Array],
  ['int64', BigInt64Array],
  ['uint64', BigUint64Array],
])('%s summaries agree, and have the true extremes', (dtype, Type) =>
  fc.assert(
    fc.asyncProperty(integersOf(Type), runLength, async (values, step) => {
      const [a, b] = await both(({ summarize }) => summarize(dtype, values.length, () => runsOf(values, step)));
      const exactPart = ({ stats, spread }) => signless({ ...stats, mean: 0, std: 0, spread });
      expect(exactPart(a)).toEqual(exactPart(b));
      const sorted = values.toSorted();
      expect([a.stats.min, a.stats.max].map(String)).toEqual([sorted[0] ?? null, sorted.at(-1) ?? null].map(String));
      expectClose(a.stats.mean, b.stats.mean, Math.abs(b.stats.mean) + b.stats.std);
      expectClose(a.stats.std, b.stats.std, 10 * b.stats.std + 1e-5 * Math.abs(b.stats.mean));
    }),
    { numRuns: 40 },
  ),
);

test.each([
  ['bool', 1],
  ['int8', 1],
  ['float16', 2],
  ['int32', 4],
  ['int64', 8],
])('varints of %s agree, also where they are damaged', (dtype, unit) =>
  fc.assert(
    fc.asyncProperty(
      fc.record({ count: length, room: length, seed: fc.integer(), longest: fc.integer({ min: 1, max: 11 }) }),
      fc.nat(3),
      fc.constantFrom(1, 7, 60),
      async ({ count, room, seed, longest }, cut, longOneIn) => {
        const noise = randomWords(count + 11, seed);
        const encoded = Array.from({ length: count }, (_, at) => {
          // Too long only now and then, so that some come before it. Stretches of up to 4 bytes take another path.
          const bytes = 1 + (noise[at] % Math.min(longest, at % 500 === 499 ? 11 : at % longOneIn === 0 ? 10 : 4));
          return Array.from(noise.subarray(at, at + bytes), (word, i) => (word >>> 25) | (i + 1 < bytes ? 0x80 : 0));
        }).flat();
        const [a, b] = await both(({ Cursor, decodeVarints }) => {
          const cursor = new Cursor(Uint8Array.from(encoded.slice(0, encoded.length - cut)), 'It');
          const out = new Uint8Array(room * unit);
          try {
            const filled = decodeVarints(cursor, dtype, out, false);
            return [filled, cursor.position, Buffer.from(out.subarray(0, filled)).toString('hex')];
          } catch (thrown) {
            return thrown.message;
          }
        });
        expect(a).toEqual(b);
      },
    ),
    { numRuns: 40 },
  ),
);

test('histograms agree', () => {
  const end = fc.oneof(fc.constantFrom(-1, 0, 0.5, 1, 1e-45, -1e6), fc.float({ noNaN: true, noDefaultInfinity: true }));
  return fc.assert(
    fc.asyncProperty(float32s, end, end, fc.integer({ min: 1, max: 200 }), async (values, x, y, bins) => {
      const [a, b] = await both(({ HistogramCounter }) => {
        const counter = new HistogramCounter([Math.min(x, y), Math.max(x, y)], bins, false);
        counter.addAll(values);
        counter.addAll(Float32Array.from(counter.histogram.edges));
        return counter.histogram;
      });
      expect(a).toEqual(b);
    }),
  );
});

/** The figures that are sums depend on their order. */
function expectSameDifference(a, b) {
  const summed = { relativeL2: 0, cosine: 0, normOfA: 0, distance: 0 };
  expect({ ...a, ...summed }).toEqual({ ...b, ...summed });
  for (const key of ['relativeL2', 'normOfA', 'distance']) {
    if (b[key] === undefined) expect(a[key]).toBeUndefined();
    else expectClose(a[key], b[key], b[key]);
  }
  expectClose(a.cosine, b.cosine, 1);
}

test('differences agree', () => {
  const pair = length.chain((count) => fc.tuple(float32sOf(count), float32sOf(count)));
  return fc.assert(
    fc.asyncProperty(pair, fc.boolean(), runLength, runLength, async ([x, y], same, stepOfX, stepOfY) => {
      const side = (values, step) => ({ dtype: 'float32', runs: runsOf(values, step) });
      const [a, b] = await both(({ differenceOf }) =>
        differenceOf(side(x, stepOfX), side(same ? x : y, stepOfY), 1, async () => {}),
      );
      expectSameDifference(a, b);
    }),
  );
});

test.each([
  ['bfloat16', 'bfloat16'],
  ['float16', 'float16'],
  ['float16', 'bfloat16'],
])('differences of %s and %s agree', (typeOfA, typeOfB) =>
  fc.assert(
    fc.asyncProperty(length, fc.integer(), fc.option(fc.nat()), runLength, async (count, seed, changed, step) => {
      const x = new Uint16Array(randomWords(count, seed));
      const y = x.map((code, at) => (changed !== null && at === changed % count ? code ^ 0x8000 : code));
      const [a, b] = await both(({ differenceOf }) =>
        differenceOf(
          { dtype: typeOfA, runs: runsOf(x, step) },
          { dtype: typeOfB, runs: runsOf(y, 777) },
          1,
          async () => {},
        ),
      );
      expectSameDifference(a, b);
    }),
    { numRuns: 20 },
  ),
);

test.each(['crc32', 'crc32c'])('%s agrees', (kind) =>
  fc.assert(
    fc.asyncProperty(fc.array(length, { maxLength: 4 }), fc.integer(), async (lengths, seed) => {
      const [a, b] = await both(async ({ startCrc }) => {
        const crc = await startCrc(kind);
        for (const count of lengths) crc.update(new Uint8Array(randomWords(count + 1, seed + count)).subarray(1));
        return crc.finish();
      });
      expect(a).toBe(b);
    }),
  ),
);
