import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { corpusCases } from '../../../testing/corpus';
import { filesAt, scannedSession } from '../../../testing/sessions';
import { bytesOfView } from '../../../core/tensor/elements';
import { Job } from '../../../core/io/job';

const KINDS = { bytes: 'bytes', text: 'text', 'ir-header': 'IRHeader', sagemaker: 'SageMaker protobuf' };
const job = new Job();

function expectFeature({ type, value }, { dtype, count, values, keys, shape }) {
  if (dtype === 'bytes') return expect(type).toMatch(/^bytes/);
  expect(type).toContain(`${dtype} [${(shape.length > 0 ? shape : [count]).join(', ')}]`);
  const items = value
    .replace(/[{}]/g, '')
    .split(', ', values.length)
    .map((item) => item.split(': ').map(Number));
  expect(items.map((item) => (dtype === 'float32' ? Math.fround(item.at(-1)) : item.at(-1)))).toEqual(values);
  expect(items.flatMap((item) => item.slice(0, -1))).toEqual(keys);
}

async function expectRecord(session, number, { offset, length, parts, ...right }) {
  const { row, fields, text, image, contentOffset } = await session.record(job, number);
  const shown = Object.fromEntries(fields.map((field) => [field.name, field]));
  expect(row).toMatchObject({ offset, length, parts });
  if ('hex' in right)
    expect(Buffer.from(await session.recordBytes(job, number, 0, 32)).toString('hex')).toBe(right.hex);
  if ('text' in right) expect(text?.start ?? '').toBe(right.text);
  for (const [name, feature] of Object.entries(right.fields ?? {})) expectFeature(shown[name], feature);
  for (const name of ['flag', 'id', 'id2', 'uid', 'metadata'].filter((key) => key in right)) {
    expect(shown[name].value).toBe(String(right[name]));
  }
  if ('labels' in right) {
    expect(row.labels.first.map((label) => Math.fround(Number(label)))).toEqual(right.labels.slice(0, 16));
    expect(length - contentOffset).toBe(right.contentBytes);
    expect(image?.mime).toBe(right.image && `image/${right.image.type}`);
  }
}

test.each(corpusCases().filter(({ expected }) => expected.format === 'recordio'))(
  '$name is shown rightly',
  async (corpusCase) => {
    const { payload, first, damage = [], index } = corpusCase.expected.records;
    const files = corpusCase.dropped.flatMap((place) => filesAt(place));
    const session = await scannedSession(files);
    const { name, records } = session.overview().checkpoint;
    expect(records.payload).toBe(KINDS[payload]);
    for (const [number, right] of first.entries()) await expectRecord(session, number, right);

    const { segments } = await session.byteMap(job, name);
    expect(segments.filter(({ kind }) => kind === 'damage')).toMatchObject(damage);
    if (!index) return;

    const lines = readFileSync(files.find(({ path }) => path.endsWith('.idx')).content, 'utf8')
      .trim()
      .split('\n');
    const keys = lines.map((line) => Number.parseInt(line)).sort((a, b) => a - b);
    const numbers = keys.flatMap((key) => session.findRecord(job, String(key)) ?? []);
    expect(keys).toHaveLength(index.entries);
    await expectRecord(session, numbers[0], index.lowestKey);
    const hash = createHash('sha256');
    for (const number of numbers) {
      const { bytes } = await session.recordPayload(job, number);
      hash.update(bytesOfView(Uint32Array.of(bytes.length, 0))).update(bytes);
    }
    expect(hash.digest('hex')).toBe(index.sha256);
  },
);
