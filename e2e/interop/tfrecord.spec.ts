import { readFileSync } from 'node:fs';
import { tensorglass } from '../support/command';
import { casePaths, expect, test } from '../support/page';
import { expectedOf } from './cases';
import { pythonScript } from './library';

const tensorflow = pythonScript('tf', 'checkpoints.py');
const dmlc = pythonScript('rest', 'records.py');

/** Gives the path of the output, without its extension. */
async function converted(name: string, to: string, ...flags: string[]) {
  const out = test.info().outputPath(name);
  const { status } = await tensorglass([
    'convert',
    ...casePaths(name),
    '--to',
    to,
    '--name',
    'out',
    '--out',
    out,
    ...flags,
  ]);
  expect(status).toBe(0);
  return `${out}/out`;
}

test('image records go from RecordIO to TFRecord and from TFRecord to RecordIO', async () => {
  const [rec, , lst] = casePaths('recordio-images-jpeg');
  const lines = readFileSync(lst, 'utf8').trim().split('\n');
  const names = new Map(lines.map((line) => [Number(line.split('\t')[0]), line.split('\t').at(-1)]));
  expect(await tensorflow('load_pictures', `${await converted('recordio-images-jpeg', 'tfrecord')}.tfrecord`)).toEqual(
    (await dmlc('load_pictures', rec)).map(({ id, ...picture }) => ({ ...picture, name: names.get(id) })),
  );

  const packed = `${await converted('tfrecord-images', 'recordio')}.rec`;
  const pictures = await tensorflow('load_pictures', casePaths('tfrecord-images')[0]);
  expect(await dmlc('load_pictures', packed)).toEqual(
    pictures.map(({ label, format, sha256 }, id) => ({ id, label, format, sha256 })),
  );
  expect(await dmlc('rewrite', packed)).toMatchObject({ identical: true });
});

test('TensorFlow reads every sound record from a repaired copy', async () => {
  const copy = `${await converted('tfrecord-flipped-byte', 'tfrecord', '--salvage')}.tfrecord`;
  expect(await tensorflow('hash_records', copy)).toBe(expectedOf('tfrecord-flipped-byte').records.sha256);
});
