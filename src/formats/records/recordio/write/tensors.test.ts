import { createHash } from 'node:crypto';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { recordPart } from '../../../../testing/built-files';
import { filesOf, reportFrom, scannedSession } from '../../../../testing/sessions';
import { joined, outputTensor, written } from '../../../../testing/written-files';
import { volume } from '../../../../core/model/box';
import { concatBytes, decodeText, encodeText, uint32At } from '../../../../core/io/bytes';
import { sumOf } from '../../../../core/collections';
import { bytesOfView } from '../../../../core/tensor/elements';
import { MAGIC, MAGIC_BYTES } from '../framing';
import { MagicFinder } from './magic-finder';
import { HELD_BYTES, RecordWriter } from './record-writer';
import { boxesOf, plan } from './tensors';

const sha256 = (values) => createHash('sha256').update(values).digest('hex');
const reopened = async (files) => (await reportFrom(await scannedSession(filesOf(files)))).checkpoints[0];

function magicsIn(payload) {
  const found = [];
  for (let at = 0; at + 4 <= payload.length; at += 4) if (uint32At(payload, at) === MAGIC) found.push(at);
  return found;
}

/** dmlc's rule, on a payload that is held whole. */
function framed(payload) {
  const cuts = [...magicsIn(payload), payload.length];
  const flagOf = (index) => (cuts.length === 1 ? 0 : index === 0 ? 1 : index < cuts.length - 1 ? 2 : 3);
  return concatBytes(cuts.map((cut, at) => recordPart(payload.subarray(at ? cuts[at - 1] + 4 : 0, cut), flagOf(at))));
}

/** The payload in chunks of these sizes, then all the rest. */
function* chunksOf(payload, sizes) {
  let at = 0;
  for (const size of sizes) yield payload.subarray(at, (at += size));
  yield payload.subarray(at);
}

const pieces = fc.oneof(
  { weight: 3, arbitrary: fc.constant(MAGIC_BYTES) },
  fc.constant(new Uint8Array(36)),
  fc.constant(MAGIC_BYTES.subarray(0, 2)),
  fc.uint8Array({ maxLength: 5 }),
);
const payloads = fc.array(pieces, { maxLength: 12 }).map(concatBytes);
const chunkSizes = fc.array(fc.nat(7), { maxLength: 30, size: 'max' });

test('aligned magics are found wherever the chunks end', () => {
  const property = fc.property(payloads, chunkSizes, (payload, sizes) => {
    const finder = new MagicFinder(payload.length);
    for (const chunk of chunksOf(payload, sizes)) finder.add(chunk);
    const found = [];
    for (let at = finder.next(0); at < payload.length; at = finder.next(at + 4)) found.push(at);
    expect(found).toEqual(magicsIn(payload));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test.each([
  ['held', 0, 500],
  ['read twice', HELD_BYTES + 4, 15],
])("payloads that are %s are framed by dmlc's rule", async (_, zeros, numRuns) => {
  const records = fc.array(fc.tuple(payloads, chunkSizes), { minLength: 1, maxLength: 2 });
  const property = fc.asyncProperty(records, async (all) => {
    const writer = new RecordWriter();
    let [position, magics] = [0, 0];
    for (const [number, [tail, sizes]] of all.entries()) {
      const payload = concatBytes([new Uint8Array(zeros), tail]);
      const chunks = async function* () {
        yield* chunksOf(payload, [zeros, ...sizes]);
      };
      const bytes = await joined(writer.write({ subject: 'It', length: payload.length, chunks }));
      expect(Buffer.compare(bytes, framed(payload))).toBe(0);
      expect([writer.offsets.at(number), writer.exceptCounter]).toEqual([position, (magics += magicsIn(tail).length)]);
      position += bytes.length;
    }
  });
  await fc.assert(property, { seed: 1, numRuns });
});

test('a tensor in a record of many parts reopens, and the except counter is told', async () => {
  const values = new Uint32Array(300_000).map((_, at) => (at % 1000 === 0 ? MAGIC : at));
  const tensors = [outputTensor('a', 'uint32', [300, 1000], values), outputTensor('b', 'uint8', [], Uint8Array.of(7))];
  const planned = plan({ stem: 'out', tensors, metadata: {}, options: {} });
  const files = await written(planned);
  expect(await reopened(files)).toMatchObject({
    problems: [],
    records: { count: 2, multipart: 1 },
    tensors: [{ name: 'a', shape: [300, 1000], sha256: sha256(values) }, { sha256: sha256(Uint8Array.of(7)) }],
  });
  expect(decodeText(files['out.idx'])).toMatch(/^0\t0\n1\t\d+\n$/);
  expect(planned.afterwards()[0].message).toContain('300 places');
});

test.each([
  ['float32', 4, [2 ** 27 - 100], 1],
  ['float32', 4, [2 ** 27], 2],
  ['float16', 2, [2, 3, 2 ** 27], 6],
  ['float4_e2m1fn', 0.5, [2, 2 ** 29 + 1, 3], 4],
])('%s (%d bytes) of the shape %j takes %i records', (dtype, unit, shape, count) => {
  const sizes = boxesOf(outputTensor('t', dtype, shape)).map(({ size }) => volume(size) * unit);
  expect([sizes.length, sumOf(sizes, Number)]).toEqual([count, volume(shape) * unit]);
  expect(sizes.filter((size) => !Number.isInteger(size) || size + 200 >= 2 ** 29)).toEqual([]);
});

function tensorRecord(name, values, metadata?) {
  const entry = { dtype: 'F32', shape: [1, values.length], data_offsets: [0, 4 * values.length] };
  const json = encodeText(JSON.stringify({ __metadata__: metadata, [name]: entry }));
  const length = bytesOfView(Uint32Array.of(json.length, 0));
  return recordPart(concatBytes([length, json, bytesOfView(Float32Array.from(values))]));
}
const row = (at, values) => tensorRecord('w', values, { full_shape: '[2,2]', start: `[${at},0]` });

test('records that say where they belong become the slices of one tensor', async () => {
  const { tensors, problems } = await reopened({ a: concatBytes([row(1, [3, 4]), row(0, [1, 2])]) });
  expect(problems).toEqual([]);
  expect(tensors).toMatchObject([{ shape: [2, 2], sha256: sha256(Float32Array.of(1, 2, 3, 4)), slices: [{}, {}] }]);
});

test('a record that lies outside its tensor is reported, and leaves a gap', async () => {
  const { tensors, problems } = await reopened({ a: concatBytes([row(0, [1, 2]), row(2, [3, 4])]) });
  expect(problems.map(({ code }) => code).sort()).toEqual(['corrupt', 'gap']);
  expect(tensors.map((tensor) => tensor.sha256)).toEqual([undefined]);
});

test('whole tensors that share a name stay apart', async () => {
  const { tensors } = await reopened({ a: concatBytes([tensorRecord('x', [1]), tensorRecord('x', [2])]) });
  expect(tensors).toMatchObject([{ name: 'x' }, { name: 'x (record 1)', sha256: sha256(Float32Array.of(2)) }]);
});
