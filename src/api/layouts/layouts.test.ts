// Each case stores one of the families' models, whose tensors and config are Transformers' own.
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { decodeText } from '../../core/io/bytes';
import { Job } from '../../core/io/job';
import { rankPaths } from '../../formats/pytorch/save/megatron-ranks';
import { unrecognizedSettings } from '../../models/layouts/megatron-settings';
import { roundTrip } from '../../testing/conversions';
import { filesAt, filesOf, openSession, reportFrom, scannedSession } from '../../testing/sessions';

const LAYOUTS = 'e2e/corpus/layouts';
const FOLDER = { to: 'huggingface' };
const modelOf = (family) => filesAt(`e2e/corpus/families/${family}/model`);
const json = (path) => JSON.parse(readFileSync(path, 'utf8'));
const hashes = ({ tensors }) => Object.fromEntries(tensors.map(({ name, sha256, shape }) => [name, [sha256, shape]]));

async function opened(name, { like, keep = (_path) => true, extra = [] } = {}) {
  const files = filesAt(`${LAYOUTS}/${name}`).filter(({ path }) => keep(path) && !path.endsWith('expected.json'));
  const session = await scannedSession([...files, ...extra]);
  if (like) await session.chooseModel(new Job(), 'like', modelOf(like));
  return session;
}

describe.each(readdirSync(LAYOUTS))('%s', (name) => {
  const { family, needsConfig, cast } = json(`${LAYOUTS}/${name}/expected.json`);

  test('becomes the folder that it was made from', async () => {
    const session = await opened(name, { like: needsConfig && family });
    const { reopened, files, plan } = await roundTrip(session, { ...FOLDER, like: needsConfig, cast });
    expect(plan.notes.filter(({ kind }) => kind === 'loss')).toEqual([]);
    expect(hashes(reopened)).toEqual(hashes((await reportFrom(await scannedSession(modelOf(family)))).checkpoints[0]));

    const [got, wanted] = [
      JSON.parse(decodeText(files.find(({ path }) => path === 'config.json').content)),
      json(`e2e/corpus/families/${family}/model/config.json`),
    ];
    const figures = (config) => [
      ...[
        'model_type',
        'architectures',
        'rms_norm_eps',
        'tie_word_embeddings',
        'num_experts_per_tok',
        'norm_topk_prob',
      ].map((key) => config[key]),
      (config.rope_parameters ?? config).rope_theta,
      config.rope_scaling ?? null,
    ];
    expect(figures(got)).toEqual(figures(wanted));
  });

  test('pairs with that folder by itself', async () => {
    const session = await openSession(modelOf(family));
    await session.compareWith(new Job(), filesAt(`${LAYOUTS}/${name}`));
    await session.scan(new Job());
    expect((await reportFrom(session)).comparison).toMatchObject({ same: true, rules: [{ rule: 'layouts' }] });
  });
});

test("a layout goes straight to GGUF, with the tensors that llama.cpp's converter writes", async () => {
  const session = await opened('megatron-legacy-llama3', { like: 'llama3' });
  const { reopened } = await roundTrip(session, { to: 'gguf', like: true });
  const converters = await reportFrom(await scannedSession(filesAt('e2e/corpus/families/llama3/gguf')));
  const weights = (report) => ({ ...hashes(report), 'rope_freqs.weight': undefined });
  expect(weights(reopened)).toEqual(weights(converters.checkpoints[0]));
});

test("ranks' pieces are slices of one tensor, and the stages' layers are numbered through", async () => {
  const { tensors } = (await reportFrom(await opened('megatron-legacy-llama3'))).checkpoints[0];
  expect(tensors.find(({ name }) => name === 'model.decoder.layers.3.mlp.linear_fc2.weight')).toMatchObject({
    shape: [64, 64],
    slices: [{ start: [0, 0] }, { start: [0, 32] }],
  });
});

test.each([
  ['megatron-legacy-llama3', 'mp_rank_01_001/model_optim_rng.pt'],
  ['meta-llama3', 'consolidated.01.pth'],
  ['megatron-dist-qwen2', 'common.pt'],
])('%s without %s is an error that names it', async (name, file) => {
  const report = await reportFrom(await opened(name, { keep: (path) => !path.endsWith(file) }));
  expect(report.ok).toBe(false);
  expect(report.checkpoints[0].problems[0].message).toContain(`${file} is missing`);
});

test.each([
  [2, ['00_000', '01_000', '00_001', '01_001']],
  [1, ['00_000', '01_001']],
])('with two tensor and two expert ranks, and experts in %i pieces, Megatron writes %j', (pieces, ranks) => {
  const args = { tensor_model_parallel_size: 2, expert_model_parallel_size: 2, expert_tensor_parallel_size: pieces };
  expect(rankPaths(args)).toEqual(ranks.map((rank) => `mp_rank_${rank}/model_optim_rng.pt`));
});

test("Megatron's own way to keep its settings raises no warning", async () => {
  expect((await reportFrom(await opened('megatron-legacy-llama3'))).checkpoints[0].problems).toEqual([]);
});

test.each([
  ['meta-llama3', undefined, /RoPE scaling.*--like/],
  ['megatron-dist-llama3', undefined, /vocabulary.*--like/],
  ['torchtitan-qwen3', undefined, /does not record its settings.*--like/],
  ['torchtitan-qwen3', 'llama3', /does not fit the config/],
  ['torchtitan-qwen3', 'gpt2', /not "gpt2"/],
])('%s like %s is refused', async (name, like, message) => {
  await expect((await opened(name, { like })).plan(new Job(), { ...FOLDER, like: Boolean(like) })).rejects.toThrow(
    message,
  );
});

test("the other model's numbers keep their spelling", async () => {
  const { files } = await roundTrip(await opened('meta-llama3', { like: 'llama3' }), { ...FOLDER, like: true });
  expect(decodeText(files.find(({ path }) => path === 'config.json').content)).toMatch(/"factor": 8\.0/);
});

test.each([
  [{ yarn: { factor: 4 } }, 'yarn: {"factor":4}'],
  [{ rope_theta: 'n/a' }, '"n/a" for rope_theta'],
])("Mistral's setting %j is refused by name", async (setting, message) => {
  const params = { ...json(`${LAYOUTS}/mistral-mixtral/params.json`), ...setting };
  const extra = filesOf({ 'mistral-mixtral/params.json': JSON.stringify(params) });
  const session = await opened('mistral-mixtral', { keep: (path) => !path.endsWith('params.json'), extra });
  await expect(session.plan(new Job(), FOLDER)).rejects.toThrow(message);
});

test("Megatron's settings are sorted by whether they change the model", () => {
  const args = { rotary_interleaved: true, apply_layernorm_1p: false, rotary_percent: 0.5, lr: 1, novelty: 2 };
  expect(unrecognizedSettings(args)).toEqual({
    unsupported: ['rotary_interleaved: true', 'rotary_percent: 0.5'],
    unknown: ['novelty: 2'],
  });
});

test('weights without a config take that of another model', async () => {
  const [weights] = modelOf('llama3').filter(({ path }) => path.endsWith('.safetensors'));
  const session = await scannedSession([weights]);
  await session.chooseModel(new Job(), 'like', modelOf('llama3'));
  const { files } = await roundTrip(session, { ...FOLDER, like: true });
  expect(files.map(({ path }) => path).sort()).toEqual(readdirSync('e2e/corpus/families/llama3/model'));
});
