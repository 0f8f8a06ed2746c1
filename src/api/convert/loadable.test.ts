import { describe, expect, test } from 'vitest';
import { Job } from '../../core/io/job';
import { lampList } from '../../testing/built-files';
import { roundTrip, tensorRequest } from '../../testing/conversions';
import { filesOf, scannedSession } from '../../testing/sessions';

const built = (tensors) => scannedSession(filesOf(lampList(tensors)));
const messages = ({ notes }) => notes.map(({ message }) => message).join('\n');
const textOf = (files, name) => new TextDecoder().decode(files.find(({ path }) => path === name).content);
const FOLDER = { to: 'huggingface' };

async function modelFolder(side, options = {}) {
  const request = tensorRequest('safetensors', { name: 'model', ...options });
  const { files } = await roundTrip(await built({ 'a.weight': [1, 2], 'b.weight': [3, 4] }), request);
  return scannedSession([...files, ...filesOf(side)]);
}

describe('a root', () => {
  const tensors = { 'state_dict.w': [1], 'state_dict_ema.w': [2], 'ema/dense/kernel': [3], 'arg:w': [4] };

  test.each([
    ['state_dict', 'w', 1],
    [' state_dict. ', 'w', 1],
    ['state_dict_ema', 'w', 2],
    ['ema', 'dense/kernel', 3],
    ['ema/dense/', 'kernel', 3],
    ['arg:', 'w', 4],
  ])('"%s" leaves only its part', async (root, name, min) => {
    const { plan, reopened } = await roundTrip(await built(tensors), tensorRequest('pytorch', { root }));
    expect(reopened.tensors).toMatchObject([{ name, stats: { min } }]);
    expect(plan.notes.find(({ message }) => message.startsWith('Left out, as not in')).count).toBe(3);
  });

  test('that is no part is refused, with those that there are', async () => {
    const planning = (await built(tensors)).plan(new Job(), tensorRequest('lamp', { root: 'state' }));
    await expect(planning).rejects.toThrow(/"state"\. The parts are "state_dict", "state_dict_ema", "ema", "arg"/);
  });
});

describe('metadata', () => {
  const source = () =>
    modelFolder({}, { dropMetadata: ['*'], setMetadata: ['author=a', 'note=x = y', '', '__proto__=p'] });
  const edited = async (options) => roundTrip(await source(), tensorRequest('safetensors', options));

  test('is set and dropped', async () => {
    const { plan, reopened } = await edited({
      dropMetadata: ['author', '__proto__', 'lost'],
      setMetadata: ['format = mlx'],
    });
    expect(reopened.metadata).toEqual({ format: 'mlx', note: 'x = y' });
    expect(messages(plan)).toContain('has no "lost"');
    expect(plan.command).toContain('--drop-metadata author');
    expect((await edited({ dropMetadata: ['*'] })).reopened.metadata).toEqual({ format: 'pt' });
  });

  test('that is not KEY=VALUE, or for a format without any, is refused', async () => {
    await expect(edited({ setMetadata: ['author'] })).rejects.toThrow('as KEY=VALUE');
    await expect(edited({ setMetadata: ['a=1', 'a=2'] })).rejects.toThrow('given twice');
    await expect(edited({ to: 'lamp', setMetadata: ['a=1'] })).rejects.toThrow(
      'is for safetensors, huggingface and gguf',
    );
  });
});

describe('a Hugging Face folder', () => {
  const CONFIG =
    '{"dtype": "float32", "theta": 10000.0, "eps": 1e-06, "limit": [0.0, Infinity], "seed": 12345678901234567891, ' +
    '"name": "é 1.0", "text_config": {"torch_dtype": "float32"}}';
  const SIDE = { 'config.json': CONFIG, 'tokenizer.json': '{ }', LICENSE: 'MIT', 'notes.txt': 'x' };

  test('has shards, an index and the side files, and says what it leaves', async () => {
    const session = await modelFolder({ ...SIDE, 'trainer_state.json': '{}' });
    const { plan, files, reopened } = await roundTrip(session, { ...FOLDER, shardSize: 1e-5 });
    expect(files.map(({ path }) => path)).toEqual([
      'config.json',
      'tokenizer.json',
      'LICENSE',
      'model-00001-of-00002.safetensors',
      'model-00002-of-00002.safetensors',
      'model.safetensors.index.json',
    ]);
    expect(textOf(files, 'tokenizer.json')).toBe('{ }');
    expect(messages(plan)).toMatch(/Not copied.*(notes.txt and trainer_state.json|trainer_state.json and notes.txt)/);
    expect(reopened.problems).toEqual([]);
    expect(await session.verify(new Job())).toMatchObject({ sound: true });
  });

  test.each([CONFIG, `\ufeff${CONFIG}\r\n`])(
    'has a config with the new type, and numbers as Python wrote them',
    async (config) => {
      const { files } = await roundTrip(await modelFolder({ 'config.json': config }), { ...FOLDER, cast: 'bfloat16' });
      const squeezed = (text) => text.replace(/\s/g, '');
      expect(squeezed(textOf(files, 'config.json'))).toBe(squeezed(CONFIG.replaceAll('float32', 'bfloat16')));
    },
  );

  test('warns of a missing config and of another name, and refuses a damaged config', async () => {
    const plan = await (await built({ w: [1] })).plan(new Job(), { ...FOLDER, name: 'mine' });
    expect(messages(plan)).toMatch(/looks for weights named "model"[^]*no config.json/);
    await expect((await modelFolder({ 'config.json': '{"a": ' })).plan(new Job(), FOLDER)).rejects.toThrow(
      'not valid JSON',
    );
  });
});

test('safetensors is still the default', async () => {
  expect((await built({ w: [1] })).convertMenu(new Job()).defaultTarget).toBe('safetensors');
});
