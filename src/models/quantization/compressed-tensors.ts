// compressed-tensors, as llm-compressor writes it: packed integers, and FP8.
import { isJsonObject } from '../../codecs/text/json';
import { bytesOf, kindOf } from '../../core/model/dtype';
import type { Metadata } from '../../core/model/metadata';
import type { Tensor } from '../../core/model/tensor';
import type { Compute } from '../../core/tensor/computed';
import { TileReader } from '../../core/tensor/tile-reader';
import { fieldAt, unpackRows, wordsFor } from './fields';
import { blockSize, scaledBytes } from './fp8';
import { COMPRESSED_GROUP, COMPRESSED_SETTINGS, COMPRESSED_WEIGHTS } from './known-settings';
import { before, groupsIn, isPositiveInteger, type Module, type Scheme } from './scheme';

export const compressedInt: Scheme = {
  title: 'compressed-tensors',
  methods: ['compressed-tensors'],
  marks: (tensor) => before('.weight_packed', tensor),
  async open(module) {
    const candidates = settingsFor(module, 'pack-quantized');
    const codes = module.part('.weight_packed', ['int32'], 2);
    const shape = [...(await new TileReader(module.part('.weight_shape', ['int64', 'int32'], [2])).numbers())];
    const [rows, columns] = shape;
    const widthOf = ({ num_bits: bits }: Metadata): number => wordsFor(columns, Number(bits));
    const fitting = candidates.filter((each) => widthOf(each) === codes.shape[1]);
    const settings = commonSettings(module, fitting.length > 0 ? fitting : candidates, [
      'num_bits',
      'strategy',
      'symmetric',
    ]);
    module.setting('type', ['int'], settings);
    const bits = module.setting('num_bits', [2, 4, 8], settings);
    module.part('.weight_packed', 'any', [rows, wordsFor(columns, bits)]);
    const scale = module.part('.weight_scale', 'float', 2);
    const isGrouped = module.setting('strategy', ['group', 'channel'], settings) === 'group';
    const size = isGrouped
      ? (fitting.find((each) => Math.ceil(columns / Number(each.group_size)) === scale.shape[1]) ?? settings).group_size
      : columns;
    if (!isPositiveInteger(size)) return module.unknownSetting('group_size', settings);
    const groups = Math.ceil(columns / size);
    module.part('.weight_scale', 'any', [rows, groups]);
    const symmetric = module.setting('symmetric', [true, false], settings);
    const zero = symmetric ? undefined : module.part('.weight_zero_point', ['int32'], [wordsFor(rows, bits), groups]);
    const order =
      settings.actorder === 'group' || module.has('.weight_g_idx')
        ? module.part('.weight_g_idx', ['int32'], [columns])
        : undefined;
    const start = (): Compute => packedTiles({ codes, scale, zero, order }, bits, size);
    return { scheme: 'compressed-int', precision: `INT${bits}`, shape, start };
  },
};

export const compressedFp8: Scheme = {
  title: 'compressed-tensors',
  methods: ['compressed-tensors'],
  marks(tensor, tensors) {
    const path = before('.weight_scale', tensor);
    const dtype = path === undefined ? undefined : tensors.get(`${path}.weight`)?.dtype;
    return dtype && bytesOf(dtype) === 1 && kindOf(dtype) === 'float' ? path : undefined;
  },
  open(module) {
    const settings = commonSettings(module, settingsFor(module, 'float-quantized'), [
      'strategy',
      'symmetric',
      'block_structure',
    ]);
    module.setting('symmetric', [true], settings);
    const weight = module.part('.weight', 'float', 2);
    const { shape } = weight;
    const strategy = module.setting('strategy', ['tensor', 'channel', 'block'], settings);
    let block = shape;
    if (strategy === 'channel') block = [1, shape[1]];
    if (strategy === 'block') block = blockSize(module, 'block_structure', settings);
    const grid = shape.map((length, axis) => Math.ceil(length / block[axis]));
    const scale = module.part('.weight_scale', 'float');
    module.part('.weight_scale', 'any', strategy === 'tensor' ? scale.shape.map(() => 1) : grid);
    return {
      scheme: 'compressed-fp8',
      precision: `FP8 ${strategy}`,
      shape,
      start: () => scaledBytes(weight, scale, block),
    };
  },
};

/** The `weights` of the config's groups that are in a format. Targets can be classes, which a file does not tell. */
function settingsFor(module: Module, format: string): Metadata[] {
  const { config_groups: groups, sparsity_config: sparsity } = module.settings;
  module.onlySettings(COMPRESSED_SETTINGS);
  if (isJsonObject(sparsity)) module.setting('format', [undefined, 'dense'], sparsity);
  const all = isJsonObject(groups)
    ? Object.values(groups).filter(isJsonObject)
    : module.unknownSetting('config_groups');
  const own = all.filter((group) => (group.format ?? module.settings.format) === format);
  const weights = own.map((group) => group.weights).filter(isJsonObject);
  for (const group of own) module.onlySettings(COMPRESSED_GROUP, group);
  for (const each of weights) module.onlySettings(COMPRESSED_WEIGHTS, each);
  return weights.length > 0 ? weights : module.unknownSetting('format');
}

/** The settings of the groups that the module can belong to, if it makes no difference which. */
function commonSettings(module: Module, candidates: Metadata[], keys: string[]): Metadata {
  const disputed = keys.find((key) => new Set(candidates.map((each) => JSON.stringify(each[key]))).size > 1);
  return disputed ? module.unknown(`groups of layers that look alike and differ in "${disputed}"`) : candidates[0];
}

function packedTiles(
  parts: { codes: Tensor; scale: Tensor; zero?: Tensor; order?: Tensor },
  bits: number,
  size: number,
): Compute {
  const { codes, scale, zero, order } = parts;
  const [codeReader, scaleReader] = [new TileReader(codes), new TileReader(scale)];
  const zeroReader = zero && new TileReader(zero);
  let stored: Int32Array | undefined;
  const groups = scale.shape[1];
  const zeros = new Float32Array(groups).fill(2 ** (bits - 1));
  return async (tile, into) => {
    const { row, rows, column, columns } = tile;
    await unpackRows(codeReader, tile, bits, into);
    const scales = await scaleReader.numbers({ row, rows, column: 0, columns: groups });
    // The zeros are packed down the columns.
    const first = Math.floor((row * bits) / 32);
    const words = await zeroReader?.words({
      row: first,
      rows: wordsFor(row + rows, bits) - first,
      column: 0,
      columns: groups,
    });
    const members = order
      ? (stored ??= await groupsIn(order, groups)).subarray(column, column + columns)
      : new Int32Array(columns).map((_, j) => Math.floor((column + j) / size));
    for (let i = 0; i < rows; i++) {
      for (let g = 0; words && g < groups; g++)
        zeros[g] = fieldAt(words, g, groups, (row + i) * bits - first * 32, bits);
      for (let j = 0, at = i * columns; j < columns; j++, at++)
        into[at] = (into[at] - zeros[members[j]]) * scales[i * groups + members[j]];
    }
  };
}
