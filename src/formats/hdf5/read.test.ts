import { readFileSync } from 'node:fs';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { indices } from '../../core/collections';
import { FileSet } from '../../core/io/file-set';
import { Job } from '../../core/io/job';
import { wholeBox } from '../../core/model/box';
import { readBox } from '../../core/tensor/read-tensor';
import { isOptimizerState } from '../../models/roles';
import { contentsOf, madeCase } from '../../testing/corpus';
import { faultsWith } from '../../testing/fuzz/exercise';
import { harmedFiles } from '../../testing/fuzz/harm';
import { filesOf, inputFile, reportFrom, scannedSession } from '../../testing/sessions';
import { find } from './read';
import { Fields } from './structures/file';

const loose = (name) => readFileSync(`e2e/corpus/hdf5/${name}`);
const bytesOf = (name) => Buffer.from(Object.values(contentsOf(madeCase(`hdf5-${name}`)))[0]);
const reportOn = async (contents) => (await reportFrom(await scannedSession(filesOf(contents)))).checkpoints[0];
const said = ({ problems }) => problems.map(({ message }) => message).join('\n');
const hashed = ({ tensors }) => tensors.flatMap(({ name, sha256 }) => (sha256 ? name : []));

async function opened(contents) {
  const files = new FileSet(filesOf(contents).map((file) => inputFile(file)));
  const [first] = await find([...files.all], files.finder());
  return first.open();
}

afterEach(() => vi.restoreAllMocks());

describe('Keras', () => {
  const shownNames = async (name) => {
    const { tensors } = await opened(contentsOf(madeCase(`hdf5-${name}`)));
    const weights = tensors.filter((tensor) => !isOptimizerState(tensor));
    return {
      weights: weights.map(({ displayName }) => String(displayName)).sort(),
      state: tensors.length - weights.length,
    };
  };

  test.each(['keras-legacy', 'keras3-archive', 'keras3-weights'])('%s has the names of its layers', async (name) => {
    const norm = ['beta', 'gamma', 'moving_mean', 'moving_variance'].map((part) => `norm/${part}`);
    const weights = ['hidden', 'logits', 'stem'].flatMap((layer) => [`${layer}/bias`, `${layer}/kernel`]);
    expect(await shownNames(name)).toEqual({ weights: [...weights, ...norm].sort(), state: 18 });
  });

  test.each(['keras3-shards', 'keras3-rezipped'])(
    'each name of %s has the values that Keras gives it',
    async (name) => {
      const session = await scannedSession(filesOf(contentsOf(madeCase(`hdf5-${name}`))));
      const { tensors } = (await reportFrom(session)).checkpoints[0];
      const shown = tensors.map(({ sha256 }, id) => [session.tensor(new Job(), id).displayName, sha256]);
      // A layer that is an attribute of another is shown by the attribute's name.
      const byAttribute = (path: string) =>
        path.replace(/^attend\/(attention_)?(\w+)/, 'attend/$2_dense').replace('lstm_cell', 'cell');
      const variables = Object.entries(JSON.parse(loose('variables.json').toString()));
      expect(Object.fromEntries(shown)).toEqual(
        Object.fromEntries(variables.map(([key, hash]) => [byAttribute(key), hash])),
      );
    },
  );

  test('the config is in the metadata, as values', async () => {
    const config = { class_name: 'Sequential', config: { name: 'net' } };
    expect((await opened({ a: bytesOf('keras-legacy') })).metadata).toMatchObject({ model_config: config });
    expect((await opened({ a: bytesOf('keras3-archive') })).metadata).toMatchObject({
      'config.json': config,
      'attributes by path': { 'layers/dense/vars': { name: 'hidden' } },
    });
  });

  test('a changed byte fails the checksum of the zip', async () => {
    const bytes = bytesOf('keras3-archive');
    bytes[(await opened({ a: bytes })).tensors[0].slices[0].offset] ^= 1;
    const report = await reportOn({ 'net.keras': bytes });
    expect([hashed(report), said(report)]).toEqual([[], expect.stringContaining('CRC-32')]);
  });

  test.each([100, 9000])('a .keras file without its last %i bytes keeps what it has', async (lost) => {
    const report = await reportOn({ 'net.keras': bytesOf('keras3-archive').subarray(0, -lost) });
    const right = madeCase('hdf5-keras3-archive').expected.tensors.filter(({ name }) => hashed(report).includes(name));
    expect(said(report)).toMatch(/net\.keras is (cut short|incomplete)/);
    expect(hashed(report)).toContain('layers/dense_1/vars/0');
    expect(report.tensors).toEqual(
      expect.arrayContaining(right.map(({ name, sha256 }) => expect.objectContaining({ name, sha256 }))),
    );
  });

  test.each(['', '{"weight_map": {},}'])('the index %j is named, and no shard passes for the model', async (index) => {
    const shards = madeCase('hdf5-keras3-shards');
    const report = await reportOn({ ...contentsOf(shards), 'model.weights.json': index });
    expect(said(report)).toMatch(/model\.weights\.json is damaged.*found by their names/);
    expect(hashed(report)).toHaveLength(shards.expected.tensors.length);
  });

  test('a missing shard costs only its own tensors', async () => {
    const { 'model_00001.weights.h5': _, ...rest } = contentsOf(madeCase('hdf5-keras3-shards'));
    const report = await reportOn(rest);
    expect(said(report)).toContain('model_00001.weights.h5 is missing');
    expect(hashed(report)).toContain('layers/embedding/vars/0');
  });

  test("a model can be chosen beside a trainer's checkpoint, which opens first", async () => {
    const files = { ...contentsOf(madeCase('tf-v1-slices')), 'net.keras': bytesOf('keras3-archive') };
    const { checkpoint, choices } = (await scannedSession(filesOf(files))).overview();
    expect([checkpoint.name, choices.map(({ name }) => name)]).toEqual(['model.ckpt', ['model.ckpt', 'net.keras']]);
  });
});

test('what is not read is said, and has no values', async () => {
  const report = await reportOn({ 'a.h5': loose('unread.h5') });
  expect(hashed(report)).toEqual(['sound']);
  for (const words of [
    /compound type.*"records"/,
    /opaque type.*"bytes"/,
    /without a shape.*"null"/,
    /variable-length type.*"ragged"/,
    /reference type.*"references"/,
    /filter 6 \(scale-offset\).*"scaled"/,
    /external files.*"external"/,
    /no fill value.*"no_fill"/,
    /12-bit integer.*"narrow"/,
    /virtual datasets.*"virtual"/,
    /not followed: "far" \(other.h5:\/x\)/,
  ])
    expect(said(report)).toMatch(words);
  expect(report.metadata['links that are not followed']).toEqual({
    far: 'other.h5:/x',
    'group/up': '/',
    soft: '/sound',
  });
});

test('an extensible array is followed into its pages', async () => {
  const [far] = (await opened({ a: loose('far-chunks.h5') })).tensors;
  const at = async (index) => (await readBox(far, { start: [index], size: [1] })).elements[0];
  expect(await Promise.all([2, 300, 132_199, 132_200, 139_999].map(at))).toEqual([1, 2, 0, 3, 4]);
});

describe('damage', () => {
  test('links that double at each level end at the limit', async () => {
    const checkpoint = await opened({ a: loose('doubling.h5') });
    expect([checkpoint.tensors.length, said(checkpoint)]).toEqual([1, expect.stringContaining('past the limit')]);
  });

  test('a lost node of a group costs only its own members', async () => {
    const bytes = bytesOf('dtypes-big-endian');
    bytes.write('????', bytes.lastIndexOf('SNOD'));
    const report = await reportOn({ 'a.h5': bytes });
    expect(said(report)).toMatch(/a\.h5 is damaged.*SNOD.*Not listed: members of/);
    // That node has the later half of the root's names.
    const names = madeCase('hdf5-dtypes-big-endian').expected.tensors.map(({ name }) => name);
    expect(hashed(report).sort()).toEqual(names.filter((name) => name < 'i1'));
  });

  test('chunks that a looping tree has lost are missing, and not taken for fill', async () => {
    const bytes = bytesOf('chunked');
    const root = bytes.indexOf('TREE\x01\x01', 0, 'latin1');
    bytes.writeBigUInt64LE(BigInt(root), root + 24 + 32);
    const checkpoint = await opened({ a: bytes });
    const tensor = checkpoint.tensors.find(({ name }) => name === 'two_levels');
    const { sources, faults } = await readBox(tensor, wholeBox(tensor.shape));
    expect([sources[0], sources.at(-1), faults[0].message]).toEqual([0, 1, expect.stringContaining('one node twice')]);
  });

  test('a changed chunk fails its Fletcher-32', async () => {
    const bytes = bytesOf('variety-latest');
    const { tensors } = await opened({ a: bytes });
    bytes[tensors.find(({ name }) => name === 'odd_fletcher').slices[0].offset + 4] ^= 1;
    expect(said(await reportOn({ 'a.h5': bytes }))).toMatch(/Chunk \[0\] of "odd_fletcher".*Fletcher-32/);
  });

  test.each(['OHDR', 'FRHP', 'FHDB', 'BTHD', 'BTLF', 'FAHD', 'FADB', 'EAHD', 'EAIB', 'EADB'])(
    'a changed %s fails its checksum',
    async (signature) => {
      const bytes = bytesOf('libver-latest');
      bytes[bytes.lastIndexOf(signature) + 15] ^= 1;
      expect(said(await reportOn({ a: bytes }))).toContain('fails its checksum');
    },
  );

  test.each(['keras3-weights', 'libver-latest', 'chunked'])('%s, cut anywhere, has no wrong value', async (name) => {
    const bytes = bytesOf(name);
    const right = madeCase(`hdf5-${name}`).expected.tensors.map((tensor) => `${tensor.name} ${tensor.sha256}`);
    for (const part of indices(8)) {
      const cut = bytes.subarray(0, Math.floor((bytes.length * (part + 0.9)) / 8));
      const { checkpoints, problems } = await reportFrom(await scannedSession(filesOf({ 'a.h5': cut })));
      expect(said(checkpoints[0] ?? { problems })).toContain('a.h5 is cut short');
      for (const { name, sha256 } of checkpoints[0]?.tensors ?? [])
        if (sha256) expect(right).toContain(`${name} ${sha256}`);
    }
  });

  test.each(['variety-latest', 'libver-latest'])(
    '%s, harmed behind its checksums, is listed or refused',
    async (name) => {
      vi.spyOn(Fields.prototype, 'verifyAgainst').mockReturnValue();
      for (const seed of indices(8))
        expect([seed, await faultsWith(await harmedFiles(`hdf5-${name}`, seed))]).toEqual([seed, []]);
    },
  );
});
