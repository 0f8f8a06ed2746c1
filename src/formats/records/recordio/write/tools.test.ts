import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { field, recordPart, varints } from '../../../../testing/built-files';
import { contentsOf, corpusCases, madeCase } from '../../../../testing/corpus';
import { filesOf, inputFile } from '../../../../testing/sessions';
import { joined, outputTensor, written } from '../../../../testing/written-files';
import { isImagePath } from '../../../../codecs/image-type';
import { readZip } from '../../../../containers/zip/read';
import { memorySource } from '../../../../core/io/byte-source';
import { concatBytes, decodeText, encodeText } from '../../../../core/io/bytes';
import { bytesOfView } from '../../../../core/tensor/elements';
import { Job } from '../../../../core/io/job';
import { MAGIC, MAGIC_BYTES } from '../framing';
import { guessPayload } from '../payloads/guess-payload';
import { Dataset } from '../../dataset';
import { MemberNames } from '../../write/member-names';
import { RecordFile } from '../record-file';
import { HELD_BYTES } from './record-writer';
import { copy, index } from './copy';
import { plan as planExtract } from '../../write/extract';
import { plan as packing } from './pack';
import { plan as sageMaker } from './sagemaker';

const planCopy = (records, ranges, stem) => copy.plan({ records, options: { records: ranges }, stem });
const planPack = (files, stem) => packing({ files, stem });
const planSageMaker = (matrix, labels, stem) => sageMaker({ options: { matrix, labels }, stem });

const sourcesOf = (contents) => filesOf(contents).map((file) => inputFile(file));
const linesOf = (bytes) => decodeText(bytes).trim().split(/\r?\n/);

/** The first file has the records. */
async function walked(contents) {
  const [source, ...others] = sourcesOf(contents);
  const [idx, lst] = ['.idx', '.lst'].map((ending) => others.find(({ path }) => path.endsWith(ending)));
  const records = new Dataset(source.path, [new RecordFile(source, { idx, lst }, await guessPayload(source))]);
  await records.index(new Job());
  return records;
}

function openedFiles(corpusCase) {
  const contents = contentsOf(corpusCase);
  return Object.fromEntries(corpusCase.expected.open.map((name) => [name, contents[name]]));
}

describe('a copy', () => {
  const exact = corpusCases().filter(({ expected }) => expected.records?.rewritesExactly);
  test.each(exact)('of $name has the same bytes and keys', async (corpusCase) => {
    const source = openedFiles(corpusCase);
    const records = await walked(source);
    const files = await written(planCopy(records, [[0, corpusCase.expected.records.count]], 'out'));
    expect(Buffer.compare(files['out.rec'], Object.values(source)[0])).toBe(0);
    expect(await written(index.plan({ records, options: {}, stem: 'out' }))).toEqual({ 'out.idx': files['out.idx'] });
    const idx = Object.keys(source).find((name) => name.endsWith('.idx'));
    if (idx) expect(linesOf(files['out.idx']).sort()).toEqual(linesOf(source[idx]).sort());
  });

  test('of some records keeps their keys, and numbers those that have none', async () => {
    const parts = ['zero', 'one.', 'x'.repeat(HELD_BYTES + 4), 'three', 'four'].map((text) => recordPart(text));
    const records = await walked({ 'a.rec': concatBytes(parts), 'a.idx': 'first\t0\n7\t12\n5\t24\n' });
    const plan = planCopy(
      records,
      [
        [0, 1],
        [2, 4],
      ],
      'out',
    );
    const files = await written(plan);
    expect(Buffer.compare(files['out.rec'], concatBytes([parts[0], parts[2], parts[3]]))).toBe(0);
    expect(linesOf(files['out.idx'])).toEqual(['first\t0', '5\t12', `8\t${24 + HELD_BYTES}`]);
    expect(plan.afterwards()[0]).toMatchObject({ kind: 'change', message: expect.stringContaining('1 record') });
  });

  test('tells of the damage that it leaves out', async () => {
    const records = await walked(openedFiles(madeCase('recordio-garbage-middle')));
    expect(planCopy(records, [[0, 17]], 'out').notes[0]).toEqual({
      kind: 'loss',
      message: expect.stringContaining('The 144 bytes'),
    });
  });

  test("of ML-IO's parts joins them with nothing between, and says so", async () => {
    const plan = planCopy(
      await walked({ a: concatBytes([recordPart('odd', 1), recordPart('end', 3)]) }),
      [[0, 1]],
      'b',
    );
    expect((await written(plan))['b.rec']).toEqual(recordPart('oddend'));
    expect(plan.notes).toContainEqual({ kind: 'change', message: expect.stringContaining('ML-IO') });
  });
});

describe('extracting', () => {
  async function extracted(contents, ranges) {
    const files = await written(
      planExtract({ records: await walked(contents), options: { records: ranges }, stem: 'out' }),
    );
    const zip = await readZip(memorySource('out.zip', files['out.zip']));
    const members = {};
    for (const member of zip.members) {
      const { source } = await member.open();
      members[member.name] = await joined(source.stream(0, source.size));
    }
    return members;
  }

  test('gives the names and all the labels that the .lst has', async () => {
    const source = openedFiles(madeCase('recordio-images-multilabel-crlf'));
    const members = await extracted(source, [[0, 12]]);
    const listed = linesOf(source['val.lst']).map((line) => line.replaceAll('\\', '/').split('\t'));
    const rows = linesOf(members['labels.csv']).map((line) => line.split(','));
    const floats = (cells) => cells.filter(Boolean).map((cell) => Math.fround(Number(cell)));
    expect(Object.keys(members)).toEqual([...listed.map((cells) => cells.at(-1)), 'labels.csv']);
    expect(rows.slice(1).map(([file, , key, ...labels]) => [file, key, floats(labels)])).toEqual(
      listed.map((cells) => [cells.at(-1), cells[0], floats(cells.slice(1, -1))]),
    );
    expect(new Set(rows.map(({ length }) => length)).size).toBe(1);
    expect(decodeText(members['scènes/000.png'].subarray(1, 4))).toBe('PNG');
  });

  test('gives more labels than the table of records shows', async () => {
    const labels = Float32Array.from({ length: 40 }, (_, at) => at - 0.5);
    const a = recordPart(concatBytes([bytesOfView(Uint32Array.of(40, 0, 0, 0, 0, 0)), bytesOfView(labels)]));
    expect(linesOf((await extracted({ a }, [[0, 1]]))['labels.csv'])[1]).toBe(`0.bin,0,,${labels.join(',')}`);
  });

  test('names other payloads by their number and kind', async () => {
    const a = concatBytes(['skipped', 'text', Uint8Array.of(0, 1), ''].map((payload) => recordPart(payload)));
    expect(await extracted({ a }, [[1, 4]])).toEqual({
      '1.txt': encodeText('text'),
      '2.bin': Uint8Array.of(0, 1),
      '3.bin': new Uint8Array(0),
      'labels.csv': encodeText('file,record,key\r\n1.txt,1,\r\n2.bin,2,\r\n3.bin,3,\r\n'),
    });
  });

  test.each([
    ['cats/a.JPEG', 'cats/a.JPEG'],
    ['cats/a.png', 'cats/a.jpg'],
    ['a.v2', 'a.v2.jpg'],
    ['../../up.jpg', 'up.jpg'],
    ['C:\\data\\nul.jpg', 'C_/data/nul_.jpg'],
    ['labels.csv/a.jpg', 'labels.csv_/a.jpg'],
    ['/', '3.jpg'],
  ])('makes %s into %s', (wanted, name) => expect(new MemberNames().claim(wanted, 'jpg', 3)).toBe(name));

  test('lets no name leave the folder, or meet another', () => {
    const unit = fc.constantFrom('/', '\\', '..', '.', ' ', 'a', 'A', '.jpg', '-1', ':', '\0', 'é', 'e\u0301');
    const property = fc.property(fc.array(fc.string({ unit, maxLength: 5 }), { maxLength: 20 }), (wanted) => {
      const names = new MemberNames();
      const claimed = wanted.map((name, record) => names.claim(name, 'jpg', record).normalize().toLowerCase());
      expect(new Set(claimed).size).toBe(wanted.length);
      for (const name of claimed) {
        expect(name.split('/').filter((part) => /^$|[. ]$|[\\:\p{Cc}]/u.test(part))).toEqual([]);
        expect(claimed.filter((other) => other.startsWith(`${name}/`))).toEqual([]);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe('packing', () => {
  const jpeg = Uint8Array.of(0xff, 0xd8, 0xff, 0xe0, ...MAGIC_BYTES, 1);

  test("follows im2rec's order, labels and ids, and leaves out what is no picture", async () => {
    const paths = ['set/b/2.jpg', 'set/b/10.jpg', 'set/a b/1.jpg', 'set/a/deep/1.jpg', 'set/a/z.jpg', 'set/top.jpg'];
    const contents = { ...Object.fromEntries(paths.map((path) => [path, jpeg])), 'set/a/bad.jpg': 'text' };
    const plan = planPack(sourcesOf(contents), 'out');
    const files = await written(plan);
    expect(linesOf(files['out.lst'])).toEqual([
      '0\t0.000000\ttop.jpg',
      '2\t1.000000\ta/z.jpg',
      '3\t2.000000\ta/deep/1.jpg',
      '4\t3.000000\ta b/1.jpg',
      '5\t4.000000\tb/10.jpg',
      '6\t4.000000\tb/2.jpg',
    ]);
    const records = await walked(files);
    const rows = await records.rows(0, 9);
    expect(rows.map(({ key }) => key)).toEqual(['0', '2', '3', '4', '5', '6']);
    expect(rows[2]).toMatchObject({ name: 'a/deep/1.jpg', labels: { first: ['2'] }, parts: 2 });
    expect(await joined((await records.payload(2)).stream(24, jpeg.length))).toEqual(jpeg);
    expect(plan.afterwards()[0]).toEqual({ kind: 'loss', message: expect.stringContaining('set/a/bad.jpg') });
  });

  test('says what it leaves out, and makes no class of a hidden folder', async () => {
    const tiff = encodeText('II*\0....');
    const others = ['set/.ipynb_checkpoints/a.jpg', 'set/cat/.ipynb_checkpoints/a.jpg', 'set/cat/c.gif', 'set/x.npy'];
    const contents = {
      'set/cat/a.jfif': jpeg,
      'set/dog/b.TIF': tiff,
      ...Object.fromEntries(others.map((path) => [path, jpeg])),
    };
    const plan = planPack(sourcesOf(contents), 'out');
    expect(linesOf((await written(plan))['out.lst'])).toEqual(['0\t0.000000\tcat/a.jfif', '1\t1.000000\tdog/b.TIF']);
    const losses = plan.notes.flatMap(({ kind, message }) => (kind === 'loss' ? message : [])).join();
    for (const path of others) expect(losses).toContain(path);
    await expect(written(planPack(sourcesOf({ 'a.jpg': 'text' }), 'out'))).rejects.toThrow('No file is a picture');
  });

  test('takes pictures by their names', () => {
    const paths = ['a/b.JPG', 'c.png', 'a/._b.jpg', 'a.jpg/notes', 'a.svg'];
    expect(paths.filter(isImagePath)).toEqual(['a/b.JPG', 'c.png']);
    expect(() => planPack([], 'out')).toThrow('no pictures');
  });
});

describe('SageMaker records', () => {
  const entry = (map, type, packed) =>
    field(map, concatBytes([field(1, encodeText('values')), field(2, field(type, field(1, packed)))]));

  test('have a row and its label each, and are never split at a magic', async () => {
    const width = 20_001;
    const bits = new Uint32Array(3 * width).map((_, at) => (at % 2 ? MAGIC : at));
    const labels = BigInt64Array.of(-1n, 0n, 300n);
    const matrix = outputTensor('x', 'float32', [3, width], bits);
    const plan = planSageMaker(matrix, outputTensor('y', 'int64', [3], labels), 'out');
    const right = [0, 1, 2].map((row) => {
      const features = entry(1, 2, bytesOfView(bits.subarray(row * width, (row + 1) * width)));
      return recordPart(concatBytes([features, entry(2, 7, varints([labels[row]]))]));
    });
    expect(Buffer.compare((await written(plan))['out.pbr'], concatBytes(right))).toBe(0);
    expect(plan.notes).toMatchObject([{ kind: 'change', tensors: ['y'] }]);
  });

  test('widen narrow floats, and stay whole in a copy', async () => {
    const plan = planSageMaker(outputTensor('x', 'float16', [1, 2], Uint16Array.of(0x3c00, 0xc100)), undefined, 'a');
    expect((await written(plan))['a.pbr']).toEqual(recordPart(entry(1, 2, bytesOfView(Float32Array.of(1, -2.5)))));
    const magics = new Uint8Array(32).map((_, at) => MAGIC_BYTES[(at + (at >> 3)) % 4]);
    const a = recordPart(entry(1, 2, magics));
    expect((await written(planCopy(await walked({ a }), [[0, 1]], 'b')))['b.rec']).toEqual(a);
  });

  test('refuse what they cannot hold', async () => {
    const matrix = outputTensor('x', 'float32', [1, 1], Float32Array.of(1));
    expect(() => planSageMaker(outputTensor('x', 'float32', [4]), undefined, 'a')).toThrow('Choose a matrix');
    expect(() => planSageMaker(matrix, outputTensor('y', 'int32', [2]), 'a')).toThrow('one label for each row');
    expect(() => planSageMaker(matrix, outputTensor('y', 'complex64', [1]), 'a')).toThrow('"y" is complex64');
    const large = outputTensor('y', 'uint32', [1], Uint32Array.of(2 ** 31));
    await expect(written(planSageMaker(matrix, large, 'a'))).rejects.toThrow('does not fit');
  });
});
