// GPTQ and AWQ. Both store the transpose of the weight, under the same names, and pack it differently.
import type { Tensor } from '../../core/model/tensor';
import type { Compute, Tile } from '../../core/tensor/computed';
import type { Numbers } from '../../core/tensor/elements';
import { TileReader } from '../../core/tensor/tile-reader';
import { fieldAt, unpackRows, wordsFor, type Unpack } from './fields';
import { offsetZeros } from './gptq-zeros';
import { scaleFields } from './loops';
import { AWQ_SETTINGS, GPTQ_SETTINGS } from './known-settings';
import { before, groupsIn, isPositiveInteger, type Module, type Scheme } from './scheme';

/** A zero and a scale for each group of inputs and each output. */
interface Groups {
  zeros: Tensor;
  scales: Tensor;
  unpackZeros: Unpack;
  /** Each input's group, or how many inputs make one. */
  members: Tensor | number;
}

export const gptq: Scheme = {
  title: 'GPTQ',
  methods: ['gptq'],
  marks: (tensor) => before('.qweight', tensor),
  async open(module) {
    module.onlySettings(GPTQ_SETTINGS);
    refuseLayerOverrides(module);
    module.setting('pack_dtype', [undefined, 'int32']);
    module.setting('data_type', [undefined, 'int']);
    const bits = module.setting('bits', [2, 3, 4, 8]);
    const formatKey = 'checkpoint_format' in module.settings ? 'checkpoint_format' : 'format';
    const isOffset = module.setting(formatKey, [undefined, 'gptq', 'gptq_v2']) !== 'gptq_v2';
    module.setting('is_marlin_format', [undefined, false]);
    const codes = module.part('.qweight', ['int32'], 2);
    const [inputs, outputs] = [(codes.shape[0] * 32) / bits, codes.shape[1]];
    if (!Number.isInteger(inputs)) module.damaged(`"${codes.name}" does not hold whole columns of ${bits} bits`);
    const size = groupSize(module, inputs);
    const count = Math.ceil(inputs / size);
    const zeros = module.part('.qzeros', ['int32'], [count, wordsFor(outputs, bits)]);
    const groups: Groups = {
      zeros,
      scales: module.part('.scales', 'float', [count, outputs]),
      members:
        module.has('.g_idx') || module.settings.desc_act === true ? module.part('.g_idx', ['int32'], [inputs]) : size,
      unpackZeros: isOffset
        ? await offsetZeros(module, zeros, bits)
        : (reader, tile, into) => unpackRows(reader, tile, bits, into),
    };
    const start = (): Compute => gptqTiles(codes, bits, new GroupReader(groups));
    return { scheme: 'gptq', precision: `GPTQ ${bits}-bit`, shape: [outputs, inputs], transposed: true, start };
  },
};

export const awq: Scheme = {
  title: 'AWQ',
  methods: ['awq'],
  marks: gptq.marks,
  open(module) {
    module.onlySettings(AWQ_SETTINGS);
    refuseLayerOverrides(module);
    module.setting('data_type', [undefined, 'int']);
    module.setting('checkpoint_format', [undefined, 'gemm']);
    module.setting('bits', [4]);
    module.setting('version', [undefined, 'gemm', 'GEMM']);
    module.setting('zero_point', [undefined, true]);
    module.setting('backend', [undefined, 'autoawq', 'auto']);
    module.setting('format', [undefined, 'gemm']);
    const codes = module.part('.qweight', ['int32'], 2);
    const [inputs, outputs] = [codes.shape[0], codes.shape[1] * 8];
    const members = groupSize(module, inputs);
    const count = Math.ceil(inputs / members);
    const zeros = module.part('.qzeros', ['int32'], [count, outputs / 8]);
    const scales = module.part('.scales', 'float', [count, outputs]);
    const start = (): Compute =>
      awqTiles(codes, new GroupReader({ zeros, scales, members, unpackZeros: unpackInterleaved }));
    return { scheme: 'awq', precision: 'AWQ 4-bit', shape: [outputs, inputs], transposed: true, start };
  },
};

/** GPTQModel's `dynamic` gives settings to the layers that match a pattern. One that begins with `-:` only skips them. */
function refuseLayerOverrides(module: Module): void {
  const patterns = Object.keys(module.settings.dynamic ?? {});
  if (!patterns.every((pattern) => pattern.startsWith('-:'))) module.unknown('the setting "dynamic"');
}

function groupSize(module: Module, inputs: number): number {
  const size = module.settings.group_size;
  return size === -1 ? Math.max(1, inputs) : isPositiveInteger(size) ? size : module.unknownSetting('group_size');
}

/** The zeros and scales of a tile's columns, and where each of its rows finds its own. */
interface TileGroups {
  zeros: Float32Array;
  scales: Numbers;
  starts: number[];
}

class GroupReader {
  readonly #groups: Groups;
  readonly #readers: { zeros: TileReader; scales: TileReader };
  #order: Int32Array | undefined;
  #held: { key: string; zeros: Float32Array; scales: Numbers } | undefined;

  constructor(groups: Groups) {
    this.#groups = groups;
    this.#readers = { zeros: new TileReader(groups.zeros), scales: new TileReader(groups.scales) };
  }

  async of({ row, rows, column, columns }: Tile): Promise<TileGroups> {
    const { members, scales, unpackZeros } = this.#groups;
    const count = scales.shape[0];
    const own =
      typeof members === 'number'
        ? Array.from({ length: rows }, (_, i) => Math.floor((row + i) / members))
        : [...(this.#order ??= await groupsIn(members, count)).subarray(row, row + rows)];
    const inOrder = own.every((group, i) => i === 0 || group === own[i - 1] || group === own[i - 1] + 1);
    // Where the inputs are scattered over the groups, all of them are kept from tile to tile.
    const all = { row: 0, rows: count, column, columns };
    const isHeld = this.#held?.key === JSON.stringify(all);
    const band = inOrder && !isHeld ? { ...all, row: own[0], rows: own[rows - 1] - own[0] + 1 } : all;
    if (this.#held?.key !== JSON.stringify(band)) {
      const zeros = new Float32Array(band.rows * columns);
      await unpackZeros(this.#readers.zeros, band, zeros);
      this.#held = { key: JSON.stringify(band), zeros, scales: await this.#readers.scales.numbers(band) };
    }
    return { ...this.#held, starts: own.map((group) => (group - band.row) * columns) };
  }
}

function gptqTiles(codes: Tensor, bits: number, groups: GroupReader): Compute {
  const reader = new TileReader(codes);
  return async (tile, into) => {
    const { row, rows, columns } = tile;
    const first = Math.floor((row * bits) / 32);
    const words = await reader.words({ ...tile, row: first, rows: wordsFor(row + rows, bits) - first });
    const { zeros, scales, starts } = await groups.of(tile);
    for (let i = 0; i < rows; i++) {
      const bit = (row + i) * bits - first * 32;
      const values = into.subarray(i * columns, (i + 1) * columns);
      gptqRow(
        words.subarray((bit >>> 5) * columns),
        bit & 31,
        bits,
        zeros.subarray(starts[i]),
        scales.subarray(starts[i]),
        values,
      );
    }
  };
}

function gptqRow(
  words: Int32Array,
  shift: number,
  bits: number,
  zeros: Float32Array,
  scales: Numbers,
  into: Float32Array,
): void {
  const columns = into.length;
  if (shift + bits <= 32) {
    scaleFields({ words, shift, bits }, zeros, scales, into);
  } else {
    for (let j = 0; j < columns; j++) into[j] = (fieldAt(words, j, columns, shift, bits) - zeros[j]) * scales[j];
  }
}

function awqTiles(codes: Tensor, groups: GroupReader): Compute {
  const reader = new TileReader(codes);
  return async (tile, into) => {
    await unpackInterleaved(reader, tile, into);
    const { zeros, scales, starts } = await groups.of(tile);
    const { columns } = tile;
    for (const [i, start] of starts.entries()) {
      for (let j = 0, at = i * columns; j < columns; j++, at++)
        into[at] = (into[at] - zeros[start + j]) * scales[start + j];
    }
  };
}

/** A word's fields hold the outputs 0, 2, 4, 6, 1, 3, 5, 7. */
async function unpackInterleaved(reader: TileReader, tile: Tile, into: Float32Array): Promise<void> {
  const { rows, column, columns } = tile;
  const first = Math.floor(column / 8);
  const width = wordsFor(column + columns, 4) - first;
  const words = await reader.words({ ...tile, column: first, columns: width });
  for (let i = 0; i < rows; i++)
    interleavedRow(words.subarray(i * width), column % 8, into.subarray(i * columns, (i + 1) * columns));
}

function interleavedRow(words: Int32Array, skipped: number, into: Float32Array): void {
  for (let j = 0, output = skipped; j < into.length; j++, output++)
    into[j] = (words[output >>> 3] >>> (((output & 6) << 1) | ((output & 1) << 4))) & 15;
}
