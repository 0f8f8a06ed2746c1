// bitsandbytes: NF4 and FP4, which describe themselves in a tensor of JSON, and LLM.int8.
import { isJsonObject, parsePythonJson } from '../../codecs/text/json';
import { decodeText } from '../../core/io/bytes';
import { volume, type Shape } from '../../core/model/box';
import { bytesOf } from '../../core/model/dtype';
import type { Metadata } from '../../core/model/metadata';
import type { Tensor } from '../../core/model/tensor';
import type { Compute } from '../../core/tensor/computed';
import { viewAs, type Numbers } from '../../core/tensor/elements';
import { TileReader } from '../../core/tensor/tile-reader';
import { BNB_SETTINGS, BNB_STATE } from './known-settings';
import { before, isPositiveInteger, type Module, type Scheme } from './scheme';

const MAX_STATE_BYTES = 4096;

export const bnbNf4 = fourBit('nf4');
export const bnbFp4 = fourBit('fp4');

export const bnbInt8: Scheme = {
  title: 'bitsandbytes int8',
  marks: (tensor) => before('.SCB', tensor),
  async open(module) {
    checkSettings(module);
    const weight = module.part('.weight', ['int8'], 2);
    const scale = module.part('.SCB', 'float', [weight.shape[0]]);
    if (module.has('.weight_format')) {
      const [format] = await new TileReader(module.part('.weight_format', ['uint8'], [])).numbers();
      if (format !== 0) module.unknown(`the tiled weight_format ${format}`);
    }
    return { scheme: 'bnb-int8', precision: 'LLM.int8', shape: weight.shape, start: () => int8Tiles(weight, scale) };
  },
};

/** Its tensors need no config, and early ones name no method. */
function checkSettings(module: Module): void {
  if ((module.settings.quant_method ?? 'bitsandbytes') === 'bitsandbytes') module.onlySettings(BNB_SETTINGS);
}

function int8Tiles(weight: Tensor, scale: Tensor): Compute {
  const [codeReader, scaleReader] = [new TileReader(weight), new TileReader(scale)];
  const step = Math.fround(1 / 127);
  return async (tile, into) => {
    const { row, rows, columns } = tile;
    const codes = viewAs(Int8Array, await codeReader.bytes(tile));
    const scales = await scaleReader.numbers();
    for (let i = 0; i < rows; i++) {
      const greatest = scales[row + i];
      for (let at = i * columns, end = at + columns; at < end; at++)
        into[at] = Math.fround(codes[at] * greatest) * step;
    }
  };
}

/** The scales of a run of blocks. */
type Scales = (first: number, count: number) => Promise<Numbers>;

function fourBit(type: 'nf4' | 'fp4'): Scheme {
  const ending = `.weight.quant_state.bitsandbytes__${type}`;
  return {
    title: `bitsandbytes ${type.toUpperCase()}`,
    marks: (tensor) => before(ending, tensor),
    async open(module) {
      const state = await stateOf(module, ending);
      checkSettings(module);
      module.onlySettings(BNB_STATE, state);
      module.setting('quant_type', [type], state);
      const { shape, blocksize } = state;
      if (!Array.isArray(shape) || !shape.every(isPositiveInteger)) return module.unknownSetting('shape', state);
      if (!isPositiveInteger(blocksize) || blocksize % 2 !== 0) return module.unknownSetting('blocksize', state);
      // With bnb_4bit_quant_storage, the same bytes are stored under another dtype.
      const codes = module.part('.weight', ['uint8', 'int8', 'float16', 'bfloat16', 'float32']);
      module.part('.weight', 'any', [Math.ceil(volume(shape) / 2) / bytesOf(codes.dtype), 1]);
      const map = module.part('.weight.quant_map', 'float', [16]);
      const startScales = scalesOf(module, state, Math.ceil(volume(shape) / blocksize));
      const start = (): Compute => fourBitTiles(codes, map, startScales(), shape, blocksize);
      return { scheme: `bnb-${type}`, precision: type.toUpperCase(), shape, start };
    },
  };
}

async function stateOf(module: Module, ending: string): Promise<Metadata> {
  const tensor = module.part(ending, ['uint8'], 1);
  const [columns] = tensor.shape;
  if (columns === 0 || columns > MAX_STATE_BYTES) module.damaged(`"${tensor.name}" is no short text`);
  const bytes = await new TileReader(tensor).bytes({ row: 0, rows: 1, column: 0, columns });
  const state = parsePythonJson(decodeText(bytes), `Tensor "${tensor.name}"`);
  return isJsonObject(state) ? state : module.damaged(`"${tensor.name}" is not a JSON object`);
}

function scalesOf(module: Module, state: Metadata, blocks: number): () => Scales {
  const { nested_blocksize: size, nested_offset: offset } = state;
  const absmax = module.part('.weight.absmax', size === undefined ? 'float' : ['uint8'], [blocks]);
  const plain = (): Scales => {
    const reader = new TileReader(absmax);
    return (column, columns) => reader.numbers({ row: 0, rows: 1, column, columns });
  };
  if (size === undefined) return plain;
  if (!isPositiveInteger(size)) return module.unknownSetting('nested_blocksize', state);
  if (typeof offset !== 'number') return module.unknownSetting('nested_offset', state);
  const map = module.part('.weight.nested_quant_map', 'float', [256]);
  const nested = module.part('.weight.nested_absmax', 'float', [Math.ceil(blocks / size)]);
  return () => {
    const [codesOf, mapReader, nestedReader] = [plain(), new TileReader(map), new TileReader(nested)];
    return async (first, count) => {
      const [codes, table, outer] = [
        await codesOf(first, count),
        await mapReader.numbers(),
        await nestedReader.numbers(),
      ];
      const scales = new Float32Array(count);
      for (let k = 0; k < count; k++)
        scales[k] = Math.fround(table[codes[k]] * outer[Math.floor((first + k) / size)]) + Math.fround(offset);
      return scales;
    };
  };
}

/** Blocks run on across rows, so a tile is taken as a range of the flattened matrix. */
function fourBitTiles(codes: Tensor, map: Tensor, scalesIn: Scales, shape: Shape, blocksize: number): Compute {
  const [codeReader, mapReader] = [new TileReader(codes), new TileReader(map)];
  const unit = 2 * bytesOf(codes.dtype);
  return async ({ row, column }, into) => {
    const start = row * (shape.at(-1) ?? 1) + column;
    const end = start + into.length;
    const [firstUnit, firstBlock] = [Math.floor(start / unit), Math.floor(start / blocksize)];
    const bytes = await codeReader.bytes({
      row: firstUnit,
      rows: Math.ceil(end / unit) - firstUnit,
      column: 0,
      columns: 1,
    });
    const scales = await scalesIn(firstBlock, Math.ceil(end / blocksize) - firstBlock);
    const table = await mapReader.numbers();
    const skipped = start - firstUnit * unit;
    for (let k = 0, at = 0; at < into.length; k++) {
      const stop = Math.min(into.length, (firstBlock + k + 1) * blocksize - start);
      fourBitRun(bytes, at + skipped, table, scales[k], into, at, stop);
      at = stop;
    }
  };
}

/** The high half of a byte comes first. */
function fourBitRun(
  bytes: Uint8Array,
  half: number,
  table: Numbers,
  scale: number,
  into: Float32Array,
  at: number,
  end: number,
): void {
  let byte = half >> 1;
  if (half & 1) into[at++] = table[bytes[byte++] & 15] * scale;
  for (; at + 1 < end; at += 2) {
    const pair = bytes[byte++];
    into[at] = table[pair >> 4] * scale;
    into[at + 1] = table[pair & 15] * scale;
  }
  if (at < end) into[at] = table[bytes[byte] >> 4] * scale;
}
