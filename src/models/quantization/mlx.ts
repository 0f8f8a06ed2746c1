// MLX's affine mode: packed integers, with a scale and a bias for each group along a row.
import { isJsonObject } from '../../codecs/text/json';
import type { Tensor } from '../../core/model/tensor';
import type { Compute } from '../../core/tensor/computed';
import { TileReader } from '../../core/tensor/tile-reader';
import { unpackRows } from './fields';
import { MLX_SETTINGS } from './known-settings';
import { before, isPositiveInteger, type Scheme } from './scheme';

export const mlxAffine: Scheme = {
  title: 'MLX',
  methods: ['mlx'],
  marks(tensor, tensors) {
    const path = before('.scales', tensor);
    return path !== undefined && tensors.get(`${path}.weight`)?.dtype === 'uint32' ? path : undefined;
  },
  open(module) {
    const own = module.settings[module.ownPath];
    const settings = isJsonObject(own) ? own : module.settings;
    // The other keys are the paths of layers.
    const general = Object.entries(module.settings).filter(
      ([key, value]) => !/\.|^lm_head$/.test(key) && !(isJsonObject(value) && value.bits),
    );
    module.onlySettings(MLX_SETTINGS, Object.fromEntries(general));
    if (isJsonObject(own)) module.onlySettings(MLX_SETTINGS, own);
    module.setting('mode', [undefined, 'affine'], settings);
    const bits = module.setting('bits', [2, 3, 4, 5, 6, 8], settings);
    const size = isPositiveInteger(settings.group_size)
      ? settings.group_size
      : module.unknownSetting('group_size', settings);
    const codes = module.part('.weight', ['uint32']);
    const [outer, columns] = [codes.shape.slice(0, -1), ((codes.shape.at(-1) ?? 0) * 32) / bits];
    const [scales, biases] = ['.scales', '.biases'].map((ending) =>
      module.part(ending, 'float', [...outer, columns / size]),
    );
    const start = (): Compute => tiles([codes, scales, biases], bits, size);
    return { scheme: 'mlx-affine', precision: `MLX ${bits}-bit`, shape: [...outer, columns], start };
  },
};

function tiles(parts: Tensor[], bits: number, size: number): Compute {
  const [codeReader, scaleReader, biasReader] = parts.map((part) => new TileReader(part));
  const groups = parts[1].shape.at(-1) ?? 1;
  return async (tile, into) => {
    const { rows, column, columns } = tile;
    await unpackRows(codeReader, tile, bits, into);
    const band = { ...tile, column: 0, columns: groups };
    const [scales, biases] = [await scaleReader.numbers(band), await biasReader.numbers(band)];
    for (let i = 0; i < rows; i++) {
      for (let j = 0, group = Math.floor(column / size); j < columns; group++) {
        const scale = scales[i * groups + group];
        const bias = biases[i * groups + group];
        for (const end = Math.min(columns, (group + 1) * size - column); j < end; j++)
          into[i * columns + j] = Math.fround(into[i * columns + j] * scale) + bias;
      }
    }
  };
}
