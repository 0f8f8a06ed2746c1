import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { check, open } from '../../api/library/node';
import { hexDigest } from '../../codecs/hex-digest';
import { readZip } from '../../containers/zip/read';
import { memorySource, readBytes } from '../../core/io/byte-source';
import { decodeText } from '../../core/io/bytes';
import { Job } from '../../core/io/job';
import { recordPart } from '../../testing/built-files';
import { folderWith, runCommand } from '../../testing/command';
import { contentsOf, madeCase } from '../../testing/corpus';
import { IMAGES, imageSet } from '../../testing/image-records';
import { filesOf, reportFrom, scannedSession } from '../../testing/sessions';
import { example, tfRecords } from '../../testing/tfrecords';

const SET = fileURLToPath(new URL('../../../e2e/corpus/datasets/photos-and-masks', import.meta.url));
const expected = JSON.parse(readFileSync(join(SET, 'expected.json'), 'utf8'));
const shard = (number, folder = SET) => join(folder, `train-0000${number}-of-00003`);
const SHARDS = [0, 1, 2].map((number) => shard(number));
const first = async (path, options) => (await open(path, options)).checkpoints[0];
const reported = async (...words) => JSON.parse((await runCommand(...words, '--json')).out);

async function converted(source, to, ...flags) {
  const out = folderWith();
  const { status, text } = await runCommand('convert', source, '--to', to, '--out', out, ...flags);
  expect(status, text).toBe(0);
  return { text, paths: readdirSync(out).map((name) => join(out, name)) };
}

async function extracted(source, ...flags) {
  const { text, paths } = await converted(source, 'zip', ...flags);
  const { members } = await readZip(memorySource('', readFileSync(paths[0])));
  const files = await Promise.all(members.map(async (one) => readBytes((await one.open()).source, 0, one.size)));
  const table = decodeText(files.pop()).trim().split('\r\n');
  return { text, hashes: await Promise.all(files.map(hexDigest)), rows: table.map((line) => line.split(',')) };
}

describe('the shards of a TFRecord set', () => {
  test.each([[SHARDS], [[shard(2)]], [[SET]]])('are checked as one, with every image of an Example', async (paths) => {
    const { checkpoints } = await reported('check', ...paths, '--dataset', '--hash');
    expect(checkpoints).toMatchObject([{ name: 'train-*-of-00003', records: expected.records }]);
    const { flaws, whole } = checkpoints[0].dataset;
    expect([...flaws.cut.records, ...flaws.damaged.records]).toEqual(expected.undecodable);
    expect([flaws.duplicate.records, whole]).toEqual([[7], 16]);
    expect(checkpoints[0].problems[0].message).toContain('record 4 (in train-00001-of-00003)');
  });

  test.each([0, 1, 2])('lack number %i, which is an error that names it', async (number) => {
    const folder = folderWith({}, SET);
    rmSync(shard(number, folder));
    const given = shard((number + 1) % 3, folder);
    for (const words of [['check'], ['check', '--quick'], ['convert', '--to', 'zip', '--dry-run']])
      expect(await runCommand(...words, given)).toMatchObject({
        status: 1,
        text: expect.stringContaining(shard(number, '')),
      });
    await expect((await first(given)).records()).rejects.toThrow(shard(number, ''));
  });

  test('are compared, copied and saved as one', async () => {
    const { paths } = await converted(shard(1), 'tfrecord', '--verify');
    expect(readFileSync(paths[0])).toEqual(Buffer.concat(SHARDS.map((path) => readFileSync(path))));
    expect(paths[0]).toMatch(/train-converted\.tfrecord$/);
    const other = folderWith({ 'train-00002-of-00003': readFileSync(shard(0)) }, SET);
    expect((await reported('diff', shard(0), shard(0, other))).comparison.records).toEqual({
      a: 9,
      b: 9,
      different: 3,
      first: 6,
    });

    expect(await runCommand('diff', shard(0), shard(1))).toMatchObject({
      status: 2,
      text: expect.stringContaining('one data set'),
    });

    const scans = folderWith();
    expect((await runCommand('scan', shard(0), '--scans', scans)).status).toBe(0);
    const { text, rows } = await extracted(
      shard(2),
      '--scans',
      scans,
      '--label-feature',
      'species',
      '--where',
      'label:cat',
    );
    expect(text).not.toContain('No saved');
    expect(rows.slice(1).map(([, record]) => record)).toEqual(['0', '3', '6']);
  });

  test('are extracted with whole labels, their shards, and a word on broken images', async () => {
    const photos = await extracted(shard(0));
    expect(photos.hashes).toEqual(expected.photo);
    expect(photos.rows.map((row) => row[3])).toEqual(['label', ...expected.target.map(String)]);
    expect(photos.rows[4][4]).toBe('train-00001-of-00003');
    const masks = await extracted(shard(0), '--image-feature', 'mask', '--label-feature', 'species');
    expect(masks.hashes).toEqual(expected.mask);
    expect(masks.rows.slice(1).map((row) => row[3])).toEqual(expected.species);
    expect(masks.text).toContain('2 images in the zip are cut or damaged');
    expect((await extracted(shard(0), '--where', 'file:00001 -is:cut|damaged')).hashes).toEqual([expected.photo[3]]);
  });

  test('take the label that the library or the page chooses', async () => {
    const records = await (await first(SET, { features: { label: 'species' } })).records();
    expect(await records.read(4)).toMatchObject({ file: 'train-00001-of-00003', labels: [expected.species[4]] });
    await expect(open(SET, { features: { label: 'specie' } })).rejects.toThrow('point, species, tags and target');

    const session = await scannedSession(
      filesOf(Object.fromEntries(SHARDS.map((path, at) => [shard(at, ''), readFileSync(path)]))),
    );
    await session.chooseFeatures(new Job(), { label: 'species' });
    await session.choose(new Job(), 0);
    await session.scan(new Job());
    expect(session.overview().checkpoint.records.labels.top).toEqual([
      ['cat', 3],
      ['hibou é', 3],
      ['sea lion', 3],
    ]);
    const query = { filter: '-label:"Sea Lion"', sort: { column: 'labels', descending: true } };
    expect((await session.recordRows(new Job(), 0, 9, query)).map(({ number }) => number)).toEqual([2, 5, 8, 0, 3, 6]);
  });

  test('give RecordIO numbers for labels that are texts, and a list of them', async () => {
    const { paths } = await converted(shard(0), 'recordio', '--label-feature', 'species');
    expect(readFileSync(paths[0], 'utf8')).toBe('0\tcat\n1\thibou é\n2\tsea lion\n');
    expect((await (await (await first(paths[2])).records()).read(7)).labels).toEqual(['2']);
  });
});

describe('the shards of a RecordIO set', () => {
  const shards = Object.fromEntries(
    [[IMAGES.jpeg, IMAGES.png], [IMAGES.gif], [IMAGES.png, IMAGES.bmp]].flatMap((images, at) =>
      Object.entries(
        imageSet(images.map((content, own) => ({ label: 30411204 + 2 * at, name: `${at}/${own}`, content }))),
      ).map(([name, content]) => [name.replace('set', `set-0000${at}-of-00003`), content]),
    ),
  );
  const given = () => join(folderWith(shards), 'set-00001-of-00003.rec');

  test('have their own names and keys, and duplicates among them are found', async () => {
    const checkpoint = await first(given());
    const records = await checkpoint.records();
    expect(await records.read(3)).toMatchObject({
      file: 'set-00002-of-00003.rec',
      key: '2',
      name: '2/0',
      labels: ['30411208'],
    });
    expect(() => records.find('1')).toThrow('Several shards');
    expect((await check(checkpoint, { dataset: true })).checkpoints[0].dataset.flaws.duplicate.records).toEqual([3]);
  });

  test('are copied under distinct keys, and indexed one by one', async () => {
    const { paths } = await converted(given(), 'recordio', '--verify');
    expect(readFileSync(paths[0], 'utf8').match(/^\d+/gm)).toEqual(['0', '1', '2', '3', '4']);
    const indexes = await converted(given(), 'recordio', '--content', 'index');
    expect(indexes.paths.map((path) => readFileSync(path, 'utf8'))).toEqual(
      [0, 1, 2].map((at) => shards[`set-0000${at}-of-00003.idx`]),
    );
  });

  test('become Examples with a height and a width, which are verified', async () => {
    const { text, paths } = await converted(given(), 'tfrecord', '--verify');
    expect(text).toContain('Verified: read back, 5 records');
    const { fields } = await (await (await first(paths[0])).records()).read(4);
    expect(Object.fromEntries(fields.map(({ name, value }) => [name, value]))).toMatchObject({
      'image/height': '3',
      'image/width': '5',
      'image/class/label': '30411208',
    });
  });

  test("stack SageMaker's rows", async () => {
    const [bytes] = Object.values(contentsOf(madeCase('recordio-sagemaker-dense')));
    const one = (await first(folderWith({ 'a.pbr': bytes }))).tensors[0];
    const both = (await first(folderWith({ 'a_0.pbr': bytes, 'a_1.pbr': bytes }))).tensor(one.name);
    const data = await one.read();
    expect([...(await both.read())]).toEqual([...data, ...data]);
  });
});

test.each([
  ['a-1-of-2.rec a-2-of-2.rec b-0-of-1.rec', ['a-*-of-2.rec', 'b-0-of-1.rec'], []],
  ['a-0-of-2 a-1-of-2 a-0-of-3', ['a-*-of-2', 'a-*-of-3'], ['a-1-of-3', 'a-2-of-3']],
  ['a_0.rec a_1.rec a_3.rec', ['a_*.rec'], ['a_2.rec']],
  ['a.rec.part000 a.rec.part001', ['a.rec.part*'], []],
  ['a_1.rec a_2.rec b_0.rec b_2019.rec', ['a_1.rec', 'a_2.rec', 'b_0.rec', 'b_2019.rec'], []],
])('%s are the sets %j', async (names, sets, absent) => {
  const files = Object.fromEntries(names.split(' ').map((name) => [name, recordPart('text')]));
  const { checkpoints } = await open(folderWith(files));
  expect(checkpoints.map(({ name }) => name).sort()).toEqual(sets);
  expect(checkpoints.flatMap(({ problems }) => problems.map(({ file }) => file))).toEqual(absent);
});

test('a shard that is empty, or is something else, is named', async () => {
  const records = await tfRecords([example({ label: [1] })]);
  const files = { 'a-0-of-3': '', 'a-1-of-3': records, 'a-2-of-3': 'Access to this file is denied.' };
  const [{ problems, metadata }] = (await reportFrom(await scannedSession(filesOf(files)))).checkpoints;
  expect(problems).toMatchObject([
    { severity: 'error', file: 'a-2-of-3' },
    { severity: 'warning', file: 'a-0-of-3' },
  ]);
  expect(metadata['label feature']).toBe('label');
});

describe('as NumPy arrays', () => {
  async function arrays(source, ...flags) {
    const checkpoint = await first((await converted(source, 'numpy', '--verify', ...flags)).paths[0]);
    const labels = checkpoint.tensors.filter(({ name }) => name.startsWith('labels'));
    const read = async (tensor) => {
      const data = await tensor.read();
      const values = Array.from(data, (value) => (value instanceof Uint8Array ? decodeText(value) : Number(value)));
      return [tensor.name, { shape: tensor.shape, values }];
    };
    return { checkpoint, labels: Object.fromEntries(await Promise.all(labels.map(read))) };
  }

  test('Examples give their images and their labels', async () => {
    const { checkpoint, labels } = await arrays(SET);
    expect(labels).toEqual({ labels: { shape: [9], values: expected.target } });
    expect(checkpoint.tensor('labels').dtype).toBe('int64');
    for (const [at, hash] of expected.photo.entries())
      expect(await hexDigest(await checkpoint.tensor(`records/${at}`).read())).toBe(hash);
  });

  test.each([
    ['species', { labels: { shape: [9], values: expected.species } }],
    ['point', { labels: { shape: [9, 2], values: expected.point.flat() } }],
    [
      'tags',
      {
        'labels/values': { shape: [15], values: expected.tags.flat() },
        'labels/counts': { shape: [9], values: expected.tags.map(({ length }) => length) },
      },
    ],
  ])('the labels in %s are as TensorFlow reads them', async (feature, right) => {
    expect((await arrays(SET, '--label-feature', feature)).labels).toEqual(right);
  });

  test.each(['recordio-images-jpeg', 'recordio-images-multilabel-crlf'])('%s loses its headers', async (name) => {
    const found = madeCase(name);
    const { checkpoint, labels } = await arrays(found.dropped[0]);
    const records = found.expected.records.first;
    const own = records.flatMap((record) => record.labels);
    expect((labels.labels ?? labels['labels/values']).values.slice(0, own.length)).toEqual(own);
    for (const [at, { contentBytes }] of records.entries()) {
      const data = await checkpoint.tensor(`records/${at}`).read();
      expect([data.length, [0xff, 0x89].includes(data[0])]).toEqual([contentBytes, true]);
    }
  });

  test('records without labels get none', async () => {
    expect((await arrays(madeCase('recordio-text').dropped[0])).labels).toEqual({});
  });
});
