import { describe, expect, test } from 'vitest';
import { bytesOfView, toNumbers } from '../../core/tensor/elements';
import { HistogramCounter } from './histogram';
import { QUANTILES } from '../../core/model/quantiles';
import { DistributionBuilder, joinDistributions } from './distribution';
import { heightsOf } from '../../core/model/sketch';
import { summarize } from './summary';

function summaryOf(dtype, array) {
  async function* pass() {
    for (let at = 0; at < array.length; at += 1777) yield bytesOfView(array.subarray(at, at + 1777));
  }
  return summarize(dtype, array.length, pass);
}

/** Spread evenly over -1 to 1, in a scrambled order. */
const noise = (i) => Math.imul(i + 1, 0x9e3779b1) / 2 ** 31;
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Two plain passes, over values scaled so that their squares stay in range. */
function expectFigures({ stats }, values) {
  const finite = Float64Array.from(values).filter(Number.isFinite).sort();
  const scale = Math.max(-finite[0], finite.at(-1));
  const mean = sum(finite.map((value) => value / scale)) / finite.length;
  const std = Math.sqrt(sum(finite.map((value) => (value / scale - mean) ** 2)) / finite.length);
  const count = (is) => values.filter(is).length;
  expect(stats).toMatchObject({
    count: values.length,
    nan: count(Number.isNaN),
    posInf: count((value) => value === Infinity),
    negInf: count((value) => value === -Infinity),
    zeros: count((value) => value === 0),
  });
  expect([stats.min + 0, stats.max + 0]).toEqual([finite[0] + 0, finite.at(-1) + 0]);
  expect(Math.abs(stats.mean / scale - mean)).toBeLessThan(1e-9);
  expect(Math.abs(stats.std / scale - std)).toBeLessThanOrEqual(1e-7 * std);
  return finite;
}

const SHAPES = {
  '1±0.001': ['float32', Float32Array, (i) => 1 + noise(i) / 1000],
  '1±1.5e-8': ['float64', Float64Array, (i) => 1 + noise(i) / 2 ** 26],
  '1e6±1': ['float64', Float64Array, (i) => 1e6 + noise(i)],
  '±1e308': ['float64', Float64Array, (i) => 1.7e308 * noise(i)],
  'a constant': ['float32', Float32Array, () => -0.1],
  'one huge outlier': ['float32', Float32Array, (i) => (i === 0 ? 1e30 : noise(i))],
  'NaN and infinities': ['float32', Float32Array, (i) => [NaN, Infinity, -Infinity][i % 50] ?? noise(i)],
  'float32 subnormals among zeros': ['float32', Float32Array, (i) => (i % 3 ? 5e-41 * noise(i) : 0)],
  'float64 subnormals among zeros': ['float64', Float64Array, (i) => (i % 3 ? 1e-311 * noise(i) : 0)],
  'integers near a billion': ['int32', Int32Array, (i) => 1e9 + 500 * noise(i)],
};

describe.each([2048, 2049, 40_000])('%i values', (count) => {
  test.each(Object.keys(SHAPES))('%s', async (name) => {
    const [dtype, Type, valueAt] = SHAPES[name];
    const values = new Type(count).map((_, i) => valueAt(i));
    const summary = await summaryOf(dtype, values);
    const sorted = expectFigures(summary, values);
    const { quantiles, range, sketch } = summary.spread;
    const at = (fraction) => sorted[Math.round(fraction * (sorted.length - 1))];
    const tolerance = at(0.99) / 100 - at(0.01) / 100;
    QUANTILES.forEach((fraction, i) => expect(Math.abs(quantiles[i] - at(fraction))).toBeLessThanOrEqual(tolerance));

    const counter = new HistogramCounter(range, 80, dtype === 'int32');
    counter.addAll(Float64Array.from(values));
    const { edges, counts, below, above } = counter.histogram;
    const inBin = (bin) => (value) =>
      value >= edges[bin] && (bin === counts.length - 1 ? value <= edges[bin + 1] : value < edges[bin + 1]);
    expect(counts).toEqual(counts.map((_, bin) => sorted.filter(inBin(bin)).length));
    expect(below + above).toBe(name === 'one huge outlier' ? 1 : 0);
    expect(heightsOf(sketch).filter((share) => share > 0).length).toBeGreaterThanOrEqual(
      name === 'a constant' ? 1 : 30,
    );
  });

  test('small integers each have their own bar, and exact quantiles', async () => {
    const values = new Int32Array(count).map((_, i) => (i % 9) - 6);
    const { spread } = await summaryOf('int32', values);
    const bars = [-6, -5, -4, -3, -2, -1, 0, 1, 2].map((bar) => values.filter((value) => value === bar).length);
    expect(heightsOf(spread.sketch)).toEqual(bars.map((bar) => Math.ceil((255 * bar) / Math.max(...bars))));
    expect(spread).toMatchObject({ quantiles: [-6, -4, -2, 0, 2], exactQuantiles: true });
  });

  test('any byte but 0 is true', async () => {
    const { stats, spread } = await summaryOf('bool', new Uint8Array(count).fill(7, 100).fill(1, 1000));
    expect([stats.max, stats.zeros, heightsOf(spread.sketch)]).toEqual([
      1,
      100,
      [Math.ceil(25_500 / (count - 100)), 255],
    ]);
  });

  test('64-bit extremes are exact', async () => {
    const values = new BigInt64Array(count).fill(2n ** 63n - 3n).fill(1n - 2n ** 63n, 9);
    const { stats } = await summaryOf('int64', values);
    expect([stats.min, stats.max]).toEqual(['-9223372036854775807', '9223372036854775805']);
  });
});

// The finite range, and the number of NaN codes, as ml_dtypes gives them.
test.each([
  ['float16', 16, -65504, 65504, 2046],
  ['bfloat16', 16, -3.3895313892515355e38, 3.3895313892515355e38, 254],
  ['float8_e4m3fn', 8, -448, 448, 2],
  ['float8_e4m3fnuz', 8, -240, 240, 1],
  ['float8_e4m3b11fnuz', 8, -30, 30, 1],
  ['float8_e5m2', 8, -57344, 57344, 6],
  ['float8_e5m2fnuz', 8, -57344, 57344, 1],
  ['float8_e8m0fnu', 8, 2 ** -127, 2 ** 127, 1],
  ['float4_e2m1fn', 4, -6, 6, 0],
  ['int4', 4, -8, 7, 0],
  ['uint4', 4, 0, 15, 0],
  ['int8', 8, -128, 127, 0],
  ['quint8', 8, 0, 255, 0],
  ['qint16', 16, -32768, 32767, 0],
  ['uint16', 16, 0, 65535, 0],
])('every code of %s', async (dtype, bits, min, max, nan) => {
  for (const length of new Set([2 ** bits, 2 ** 16])) {
    const codes = new (bits === 16 ? Uint16Array : Uint8Array)(length).map((_, i) => i % 2 ** bits);
    const summary = await summaryOf(dtype, codes);
    expect(summary.stats).toMatchObject({ min, max, nan: (nan * length) / 2 ** bits });
    expectFigures(summary, toNumbers(dtype, bytesOfView(codes)));
  }
});

test.each([
  ['float32', Float32Array],
  ['float64', Float64Array],
])('not a bit of a %s summary depends on the chunks', async (dtype, Type) => {
  const values = Type.from({ length: 50_000 }, (_, at) => Math.sin(at));
  const inChunksOf = (length) =>
    summarize(dtype, values.length, async function* () {
      for (let at = 0; at < values.length; at += length) yield bytesOfView(values.subarray(at, at + length));
    });
  expect(await inChunksOf(997)).toEqual(await inChunksOf(50_000));
});

test('distributions are joined in order, and groups that overlap become one', () => {
  const of = (...groups: number[][]) => {
    const builder = new DistributionBuilder(groups.length);
    for (const [low, high, count] of groups) builder.add(low, high, count);
    return builder.build();
  };
  const a = of([-1, 0, 1], [0, 0, 2], [1, 2, 3], [2, 2.5, 4]);
  const b = of([0, 0, 10], [0, 1, 20], [1.5, 1.5, 30], [2, 3, 40], [3, 3, 50]);
  const joined = of([-1, 0, 1], [0, 0, 12], [0, 1, 20], [1, 2, 33], [2, 3, 44], [3, 3, 50]);
  expect([joinDistributions(a, b), joinDistributions(b, a), joinDistributions(of(), a)]).toEqual([joined, joined, a]);
});

test('the counts of joined sections go past 32 bits', () => {
  const builder = new DistributionBuilder(1);
  builder.add(2, 2, 3e9);
  const section = builder.build();
  expect(joinDistributions(section, joinDistributions(section, section)).countOf(0)).toBe(9e9);
});

test.each([
  [[0x8000, 0xbc00], -0],
  [[0x8000, 0, 0xbc00], 0],
])('the greatest of many float16 %j is the zero that they have', async (codes, max) => {
  const values = Uint16Array.from({ length: 3000 }, (_, at) => codes[at % codes.length]);
  const { stats } = await summarize('float16', values.length, () =>
    ReadableStream.from([new Uint8Array(values.buffer)]),
  );
  expect(stats.max).toBe(max);
});
