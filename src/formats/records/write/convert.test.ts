import { expect, test } from 'vitest';
import { convert } from '../../../api/convert/convert';
import { open } from '../../../api/open/open';
import { scan } from '../../../api/scan/scan';
import { readZip } from '../../../containers/zip/read';
import { memorySource, readBytes } from '../../../core/io/byte-source';
import { hexDigest } from '../../../codecs/hex-digest';
import { decodeText } from '../../../core/io/bytes';
import { Job } from '../../../core/io/job';
import { memoryDestination } from '../../../testing/conversions';
import { contentsOf, madeCase } from '../../../testing/corpus';
import { DEFECTIVE_SET, IMAGES } from '../../../testing/image-records';
import { filesOf, reportFrom, scannedSession, testPlatform } from '../../../testing/sessions';
import { example, tfRecords } from '../../../testing/tfrecords';

async function converted(contents, request) {
  const session = await scannedSession(filesOf(contents));
  const { destination, files } = memoryDestination();
  const { notes } = await session.plan(new Job(), { name: 'out', ...request });
  const result = await session.convert(new Job(), { name: 'out', ...request }, destination);
  const losses = [...notes, ...result.notes].flatMap(({ kind, message }) => (kind === 'loss' ? message : []));
  return { files: Object.fromEntries(files.map(({ path, content }) => [path, content])), losses: [...new Set(losses)] };
}

async function rowsOf(contents) {
  const session = await scannedSession(filesOf(contents));
  expect(session.overview().problems).toEqual([]);
  const rows = await session.recordRows(new Job(), 0, 99);
  const imageOf = async (number) => hexDigest((await session.recordImage(new Job(), number)).bytes);
  return Promise.all(
    rows.map(async ({ number, name, labels }) => ({ name, labels: labels.first, image: await imageOf(number) })),
  );
}

const sample = (name) => contentsOf(madeCase(name));

test('a copy has the bytes that TensorFlow wrote, uncompressed and without the damage', async () => {
  const [whole] = Object.values(sample('tfrecord-images'));
  expect((await converted(sample('tfrecord-gzip'), { to: 'tfrecord' })).files).toEqual({
    'out.tfrecord': new Uint8Array(whole),
  });
  const { files, losses } = await converted(sample('tfrecord-flipped-byte'), { to: 'tfrecord', salvage: true });
  expect(losses).toEqual([expect.stringContaining('1,387 bytes')]);
  expect((await reportFrom(await scannedSession(filesOf(files)))).checkpoints).toMatchObject([
    { problems: [], records: { sha256: madeCase('tfrecord-flipped-byte').expected.records.sha256 } },
  ]);
});

test('extraction gives the images and their labels, and names the other features', async () => {
  const { files, losses } = await converted(sample('tfrecord-images'), { to: 'zip', records: '0-2' });
  const { members } = await readZip(memorySource('', files['out.zip']));
  const [first, , , table] = await Promise.all(
    members.map(async (one) => readBytes((await one.open()).source, 0, one.size)),
  );
  expect(await hexDigest(first)).toBe(
    madeCase('tfrecord-images').expected.records.first.features['image/encoded'].values[0].sha256,
  );
  expect(decodeText(table).trim().split(/\r?\n/)).toEqual([
    'file,record,key,label',
    '00.jpg,0,,0',
    '01.jpg,1,,1',
    '02.png,2,,2',
  ]);
  expect(losses).toEqual([expect.stringContaining('image/object/bbox/xmin')]);
});

test.each(['recordio-images-jpeg', 'recordio-images-multilabel-crlf'])('%s comes back from TFRecord', async (name) => {
  const there = await converted(sample(name), { to: 'tfrecord' });
  const back = await converted(there.files, { to: 'recordio' });
  expect(there.losses).toEqual([]);
  expect(back.losses).toEqual([expect.stringContaining('image/format, image/height, image/id and image/width')]);
  for (const { files } of [there, back]) expect(await rowsOf(files)).toEqual(await rowsOf(sample(name)));
});

test('one label that is no whole number makes all floats, and what is no image is left out', async () => {
  const { files, losses } = await converted(DEFECTIVE_SET, { to: 'tfrecord' });
  expect(losses).toEqual(['2 records left out for holding no image: 4 and 7.']);
  const { fields } = await (await scannedSession(filesOf(files))).record(new Job(), 0);
  expect(fields).toContainEqual({ name: 'image/class/label', type: 'float', value: '0' });
  await expect(converted(DEFECTIVE_SET, { to: 'tfrecord', records: '4' })).rejects.toThrow('None of the chosen');
});

test('what an image record cannot hold is said, also where only a late record has it', async () => {
  const plain = Array.from({ length: 8 }, () => example({ image: [IMAGES.png], label: [1] }));
  const odd = [
    example({ image: [IMAGES.png, IMAGES.gif], label: [2 ** 24 + 1], mask: ['m'] }),
    example({ label: [1] }),
  ];
  expect((await converted({ a: await tfRecords([...plain, ...odd]) }, { to: 'recordio' })).losses).toEqual(
    [/no image: 9/, /further features.*mask/, /1 record has several values/, /1 record has labels/].map((words) =>
      expect.stringMatching(words),
    ),
  );
});

test.each([
  ['some', [{ label: [0] }, {}, { label: [] }, { label: [2] }], ['0', 'NaN', 'NaN', '2']],
  ['all', [{}, {}], ['NaN', 'NaN']],
])('where %s Examples have no label, none is made up', async (_, labels, expected) => {
  const examples = labels.map((label, at) => example({ image: [IMAGES.png], filename: [`${at}.png`], ...label }));
  const { files } = await converted({ a: await tfRecords(examples) }, { to: 'recordio' });
  expect((await rowsOf(files)).map(({ name, labels }) => [name, ...labels])).toEqual(
    expected.map((label, at) => [`${at}.png`, label]),
  );
});

test('only images are converted', async () => {
  await expect(converted(sample('recordio-text'), { to: 'tfrecord' })).rejects.toThrow('a RecordIO file of images');
});

test('the records that are left out do not count as written', async () => {
  const checkpoint = await (await open(testPlatform(), filesOf(DEFECTIVE_SET), new Job())).openFirst();
  await scan(checkpoint, new Job());
  const source = { origin: checkpoint.origin, checkpoint };
  expect((await convert(source, { to: 'tfrecord' }, memoryDestination().destination, new Job())).records).toBe(6);
});
