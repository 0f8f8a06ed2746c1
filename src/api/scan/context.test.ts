import { describe, expect, test } from 'vitest';
import { indices } from '../../core/collections';
import { Job } from '../../core/io/job';
import { volume, wholeBox } from '../../core/model/box';
import { memorySource } from '../../core/io/byte-source';
import { bytesOfView } from '../../core/tensor/elements';
import { plainSlice } from '../../core/tensor/plain-slice';
import { scanTensor } from './scan-tensor';
import { safetensorsFile } from '../../testing/built-files';
import { roundTrip, tensorRequest } from '../../testing/conversions';
import { madeCase } from '../../testing/corpus';
import { filesAt, filesOf, reportFrom, scannedSession } from '../../testing/sessions';

let seed = 0;
function noise(shape: number[], factor: (row: number, column: number) => number = () => 1) {
  const width = volume(shape.slice(1));
  const data = Float32Array.from(
    indices(volume(shape)),
    (at) => Math.sin(++seed * seed) * factor(Math.floor(at / width), at % width),
  );
  return { dtype: 'F32', shape, data };
}

const opened = (tensors, config?) =>
  scannedSession(
    filesOf({
      'model.safetensors': safetensorsFile(tensors),
      ...(config && { 'config.json': JSON.stringify(config) }),
    }),
  );
const outline = ({ findings }) =>
  findings.map(({ kind, severity, tensor, axis, indices: at }) =>
    [kind, severity, tensor, axis, at].filter((each) => each !== undefined),
  );
const found = async (tensors, config?) => outline((await reportFrom(await opened(tensors, config))).checkpoints[0]);
const faulty = () => scannedSession(madeCase('moe-faults').dropped.flatMap((path) => filesAt(path)));

const PLANTED = [
  ...['w1', 'w2', 'w3'].map((name) => [
    'all-zero',
    'fault',
    `model.layers.3.block_sparse_moe.experts.2.${name}.weight`,
  ]),
  ['unlike-siblings', 'fault', 'model.layers.5.self_attn.o_proj.weight'],
  ['zero-rows', 'note', 'model.embed_tokens.weight', 0, [17, 92, 93, 94, 95]],
  ['outlier-channel', 'note', 'model.layers.6.self_attn.q_proj.weight', 1, [11]],
];

test('the planted faults are found, and nothing else', async () => {
  expect(outline((await reportFrom(await faulty())).checkpoints[0])).toEqual([
    ['config-mismatch', 'fault', 'lm_head.weight', 0],
    ['config-mismatch', 'fault', 'model.embed_tokens.weight', 0],
    ...PLANTED,
  ]);
});

test.each([
  ['tf-v1', { slices: '3', axis: '1' }],
  ['lamp', {}],
  ['recordio', {}],
])('they are found in %s too', async (format, options) => {
  const { reopened } = await roundTrip(await faulty(), tensorRequest(format, options));
  expect(outline(reopened)).toEqual(PLANTED);
});

test('a finding leads to each of its rows', async () => {
  const session = await faulty();
  const id = session.findTensor(new Job(), 'model.embed_tokens.weight');
  const next = (from, step) => session.findCell(new Job(), id, { channelsOf: 'zero-rows' }, from, step);
  expect([await next(undefined, 1), await next([17, 0], 1), await next([92, 3], -1), await next([95, 0], 1)]).toEqual([
    [17, 0],
    [92, 0],
    [17, 0],
    undefined,
  ]);
});

describe('rows and columns', () => {
  const without =
    (...rows: number[]) =>
    (row: number) =>
      Number(!rows.includes(row));

  test('a dead expert in a stack is a fault, and a dead neuron a note', async () => {
    expect(
      await found({ 'mlp.experts.up': noise([4, 8, 8], without(2)), 'fc.weight': noise([20, 16], without(3)) }),
    ).toEqual([
      ['zero-rows', 'note', 'fc.weight', 0, [3]],
      ['zero-rows', 'fault', 'mlp.experts.up', 0, [2]],
    ]);
  });

  test('a padding row, a sparse matrix and tiny values are no findings', async () => {
    const tensors = {
      'embed.weight': noise([20, 16], without(0)),
      sparse: noise([20, 16], (row, column) => Number(row === column)),
      tiny: noise([20, 16], (row) => (row === 3 ? 1e-40 : 1)),
    };
    expect(await found(tensors)).toEqual([]);
  });

  test('rows that a cut file lacks are not zeros', async () => {
    const bytes = safetensorsFile({ 'fc.weight': noise([20, 16]) });
    const [report] = (await reportFrom(await scannedSession(filesOf({ 'a.safetensors': bytes.slice(0, -256) }))))
      .checkpoints;
    expect([report.problems[0].code, report.findings]).toEqual(['truncated', []]);
  });

  test('a verdict of notes says that they are no faults', async () => {
    const session = await opened({ 'fc.weight': noise([20, 16], (row) => (row === 7 ? 30 : 1)) });
    expect(session.overview().verdict.text).toMatch(/^1 note, and no fault\./);
    expect(session.health().groups[0].findings[0].message).toMatch(/row 7 is \d\d times as large as the median row/);
  });
});

test.each([
  [3, 4, []],
  [3, 7, ['note']],
  [3, 1 / 30, ['note']],
  [3, 30, ['fault']],
  [0, 7, []],
  [7, 30, ['note']],
])('layer %i at %d times its siblings gives %j', async (odd, factor, severities) => {
  const layers = indices(8).map((layer) => [`h${layer}/kernel`, noise([16, 16], () => (layer === odd ? factor : 1))]);
  expect(await found(Object.fromEntries(layers))).toEqual(
    severities.map((severity) => ['unlike-siblings', severity, `h${odd}/kernel`]),
  );
});

test('an odd expert inside a stacked tensor is found by its number', async () => {
  const stacked = (name: string) => found({ [name]: noise([8, 16, 16], (expert) => (expert === 5 ? 12 : 1)) });
  expect(await stacked('ffn_up_exps.weight')).toEqual([['unlike-siblings', 'fault', 'ffn_up_exps.weight', 0, [5]]]);
  expect(await stacked('conv.weight')).toEqual([]);
});

test.each([
  [{}, []],
  [{ num_hidden_layers: 3 }, ['model.layers.1.mlp.down_proj.weight']],
  [{ num_hidden_layers: 1 }, ['model.layers.1.mlp.down_proj.weight']],
  [{ num_key_value_heads: 4 }, ['model.layers.0.self_attn.k_proj.weight']],
  [{ hidden_size: 32 }, ['model.embed_tokens.weight']],
  [{ vocab_size: 7, model_type: 'one-that-pads' }, []],
])('a config with %j is at odds with %j', async (change, names) => {
  const config = {
    model_type: 'gemma',
    head_dim: 4,
    vocab_size: 20,
    hidden_size: 16,
    intermediate_size: 24,
    num_hidden_layers: 2,
    num_attention_heads: 4,
    num_key_value_heads: 2,
  };
  const tensors = {
    'model.embed_tokens.weight': noise([20, 16]),
    'model.layers.0.self_attn.k_proj.weight': noise([8, 16]),
    'model.layers.1.mlp.down_proj.weight': noise([16, 24]),
  };
  expect((await found(tensors, { ...config, ...change })).map(([kind, , name]) => [kind, name])).toEqual(
    names.map((name) => ['config-mismatch', name]),
  );
});

test.each([
  ['transposed', [1, 20]],
  ['transposed with gaps', [2, 40]],
])('channels are found along the right axes in storage that is %s', async (_, strides) => {
  const shape = [20, 16];
  const stored = new Float32Array(640);
  for (const [at, value] of noise(shape, (row, column) => (row === 5 ? 0 : column === 2 ? 40 : 1)).data.entries())
    stored[(at >> 4) * strides[0] + (at & 15) * strides[1]] = value;
  const slices = [plainSlice(memorySource('a', bytesOfView(stored)), 0, 'float32', wholeBox(shape), strides)];
  const { oddLines } = await scanTensor({ name: 'a', dtype: 'float32', shape, slices }, new Job());
  expect(oddLines).toMatchObject({ zeroRows: [5], outliers: { axis: 1, indices: [2] } });
});
