import { createHash } from 'node:crypto';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { corpusCases } from '../../testing/corpus';
import { memoryDestination, roundTrip, TARGETS, tensorRequest } from '../../testing/conversions';
import { filesAt, reportFrom, scannedSession, testPlatform } from '../../testing/sessions';
import { planTensors } from '../../convert/plan';
import { save } from '../../convert/save';
import { groupBy } from '../../core/collections';
import { offsetOf, rowMajorStrides, splitBox, volume, wholeBox } from '../../core/model/box';
import { memorySource } from '../../core/io/byte-source';
import { bytesOf } from '../../core/model/dtype';
import { Job } from '../../core/io/job';
import { FORMATS } from '../../formats/registry';
import { plainSlice } from '../../core/tensor/plain-slice';
import { streamRowMajor } from '../../core/tensor/read-tensor';
import { Sources } from '../scheduler/sources';

const whole = corpusCases().filter(
  ({ expected }) => expected.outcome === 'ok' && expected.tensors.some(({ stats }) => stats),
);

const ROTATED = [...groupBy(whole, ({ expected }) => expected.format).values()].flatMap((cases, first) =>
  cases.flatMap((one, at) => {
    // The writers take turns over a format's cases. The cases that are about types go to every writer.
    const targets = /dtypes|edge-values/.test(one.name) ? TARGETS : [TARGETS[(first + at) % TARGETS.length]];
    return targets.map((format) => ({ ...one, format }));
  }),
);

test.each(ROTATED)(
  '$name converts to $format with the same values, or the losses that its plan declared',
  async ({ dropped, expected, format }) => {
    const session = await scannedSession(dropped.flatMap((path) => filesAt(path)));
    const { plan, files, reopened } = await roundTrip(session, tensorRequest(format));
    const named = (pattern) =>
      new Set(plan.notes.filter(({ message }) => pattern.test(message)).flatMap(({ tensors }) => tensors ?? []));
    const [lost, widened] = [named(/^Left out/), named(/becomes .* exact/)];
    const renames = new Map(plan.renames);
    expect(new Set(renames.keys())).toEqual(named(/^Renamed/));
    const kept = expected.tensors.filter(({ name }) => !lost.has(name));
    const written = (name) => renames.get(name) ?? name;

    // Packed parts come out as they are stored, but without the config that explains them.
    const problems = reopened.problems.filter(
      ({ message }) => !(expected.weights && message.includes('no config.json says how')),
    );
    expect([reopened.format, problems]).toEqual([format, []]);
    expect(files.map(({ path }) => path)).toEqual(plan.files.map(({ name }) => name));
    expect(reopened.tensors).toHaveLength(kept.length);
    for (const { name, dtype, shape, sha256, stats, dequantizedSha256 } of kept) {
      const found = reopened.tensors.find((tensor) => tensor.name === written(name));
      if (dequantizedSha256) expect(found).toMatchObject({ dtype: 'float32', shape, sha256: dequantizedSha256 });
      else if (!widened.has(name)) expect(found).toMatchObject({ dtype, shape, sha256 });
      else {
        const figures = ({ count, nan, zeros, posInf, negInf, min, max }) => [
          count,
          nan,
          zeros,
          posInf,
          negInf,
          Number(min) + 0,
          Number(max) + 0,
        ];
        expect([found.shape, figures(found.stats)]).toEqual([shape, figures(stats)]);
      }
    }
    expect(await session.verify(new Job())).toMatchObject({ sound: true });
  },
);

/** Cuts a box in two again and again, as the numbers say. */
function tiles(box, cuts) {
  const axes = box.size.flatMap((length, axis) => (length > 1 ? [axis] : []));
  if (cuts.length === 0 || axes.length === 0) return [box];
  const axis = axes[cuts[0] % axes.length];
  const halves = splitBox(box, axis, box.start[axis] + 1 + ((cuts[0] >> 4) % (box.size[axis] - 1)));
  return halves.flatMap((half, side) => tiles(half, cuts.slice(1 + side)));
}

function* positions({ start, size }) {
  const strides = rowMajorStrides(size);
  for (let flat = 0; flat < volume(size); flat++)
    yield size.map((length, axis) => start[axis] + (Math.floor(flat / strides[axis]) % length));
}

/** A tensor stored in tiles, and its bytes with the axes in some order, worked out position by position. */
function tiled({ name, dtype, shape, cuts, seed }) {
  const unit = bytesOf(dtype);
  const bytes = new Uint8Array(volume(shape) * unit).map(
    (_, at) => Math.imul(at + seed, 2654435761) >>> (dtype === 'bool' ? 31 : 24),
  );
  const element = (position) => {
    const at = unit * offsetOf(position, wholeBox(shape).start, rowMajorStrides(shape));
    return [...bytes.subarray(at, at + unit)];
  };
  const slices = tiles(wholeBox(shape), cuts).map((box) =>
    plainSlice(memorySource('tile', Uint8Array.from([...positions(box)].flatMap(element))), 0, dtype, box),
  );
  const reversed = Uint8Array.from(
    [...positions(wholeBox(shape.toReversed()))].flatMap((position) => element(position.toReversed())),
  );
  return { tensor: { name, dtype, shape, slices }, bytes, reversed };
}

const anyTensor = fc.record({
  name: fc.oneof(
    fc.string({ unit: 'grapheme', minLength: 1, maxLength: 12 }),
    fc.constantFrom('__proto__', '12', 'a/b', 'a.npy', 'a"b'),
  ),
  dtype: fc.constantFrom(
    'float32',
    'float64',
    'float16',
    'int8',
    'uint8',
    'int16',
    'int32',
    'int64',
    'bool',
    'complex64',
  ),
  shape: fc.array(fc.integer({ min: 0, max: 6 }), { maxLength: 4 }),
  cuts: fc.array(fc.nat(4096), { maxLength: 4 }),
  seed: fc.nat(1000),
});

test.each(TARGETS)('random shapes, types, names and tilings survive %s, permuted or not', async (format) => {
  const property = fc.asyncProperty(
    fc.uniqueArray(anyTensor, { selector: ({ name }) => name, minLength: 1, maxLength: 4 }),
    fc.boolean(),
    async (specs, permuting) => {
      const made = specs.map(tiled);
      const permute = permuting
        ? {
            pattern: '',
            orders: [
              [1, 0],
              [2, 1, 0],
              [3, 2, 1, 0],
            ],
          }
        : undefined;
      const sources = new Sources([]);
      const plan = await planTensors(
        {
          weights: made.map(({ tensor, ...rest }) => ({
            ...rest,
            name: tensor.name,
            recipe: sources.recipeOfUnlisted(tensor),
          })),
          metadata: {},
          build: (recipe) => sources.build(recipe),
          stream: (recipe) => streamRowMajor(sources.build(recipe)),
          openSpill: testPlatform().openSpill,
        },
        {
          writer: await FORMATS.find(({ id }) => id === format)
            .outputs.find(({ id }) => id === 'tensors')
            .load(),
          format,
          stem: 'out',
          changes: { permute },
          options: {},
        },
        async (names) => names,
        new Job(),
      );
      const lost = new Set(plan.notes.flatMap(({ kind, tensors }) => (kind === 'loss' ? (tensors ?? []) : [])));
      fc.pre(lost.size < made.length);
      const { destination, files } = memoryDestination();
      await save(plan.files, destination, async () => {}, new Job());

      const [reopened] = (await reportFrom(await scannedSession(files))).checkpoints;
      const wanted = made.filter(({ tensor }) => !lost.has(tensor.name));
      expect(reopened.tensors).toHaveLength(wanted.length);
      for (const { tensor, bytes, reversed } of wanted) {
        expect(reopened.tensors.find(({ name }) => name === tensor.name)).toMatchObject({
          dtype: tensor.dtype,
          shape: permuting ? tensor.shape.toReversed() : tensor.shape,
          sha256: createHash('sha256')
            .update(permuting ? reversed : bytes)
            .digest('hex'),
        });
      }
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 30 });
});
