// GPTQ's first format stores each zero point less 1. Its writers differ in how they subtract.
import { isJsonObject } from '../../codecs/text/json';
import type { Metadata } from '../../core/model/metadata';
import type { Tensor } from '../../core/model/tensor';
import type { Tile } from '../../core/tensor/computed';
import { TileReader } from '../../core/tensor/tile-reader';
import { unpackRows, type Unpack } from './fields';
import type { Module } from './scheme';

/** What GPTQModel subtracts from the successive words of a row, by bits. Those for 3 are its own, and are not all ones. */
const SUBTRACTED: Record<number, number[]> = {
  2: [0x55555555],
  3: [0x24924924, 0x92492492, 0x49249249],
  4: [0x11111111],
  8: [0x01010101],
};
/** During version 6, GPTQModel began to subtract by field: first for 3 bits, and in a later version for all widths. */
const FIRST_UNCERTAIN_VERSION = 6;

/** As AutoGPTQ. No quantizer gives a zero of 2^bits, so a field of all ones was -1, and wraps back to 0. */
function byField(bits: number): Unpack {
  return async (reader, tile, into) => {
    await unpackRows(reader, tile, bits, into);
    for (let at = 0; at < into.length; at++) into[at] = (into[at] + 1) & ((1 << bits) - 1);
  };
}

/** As GPTQModel, where a zero point of 0 borrows from its neighbour. */
function byWord(bits: number): Unpack {
  const addends = SUBTRACTED[bits];
  return (reader, tile, into) => {
    const words = async (part: Tile): Promise<Int32Array> =>
      (await reader.words(part)).map(
        (word, at) => word + addends[(part.column + (at % part.columns)) % addends.length],
      );
    return unpackRows({ words }, tile, bits, into);
  };
}

/** `meta.quantizer` has such as "gptqmodel:2.2.0", alone or in a list. */
function gptqModelVersion({ meta }: Metadata): string | undefined {
  const writers = isJsonObject(meta) ? [meta.quantizer].flat().filter((one) => typeof one === 'string') : [];
  return writers.map((writer) => /^gptqmodel:?(.*)$/i.exec(writer)?.[1]).find((version) => version !== undefined);
}

export async function offsetZeros(module: Module, zeros: Tensor, bits: number): Promise<Unpack> {
  const version = gptqModelVersion(module.settings);
  if (version === undefined) return byField(bits);
  const isSymmetric = module.settings.sym === true;
  if (parseInt(version) < FIRST_UNCERTAIN_VERSION || (isSymmetric && bits !== 3)) return byWord(bits);

  // The zero points themselves must tell: both ways agree, or one gives the middle that a symmetric grid has.
  const ways = [byWord(bits), byField(bits)];
  const tile = { row: 0, rows: zeros.shape[0], column: 0, columns: Math.floor((zeros.shape[1] * 32) / bits) };
  const reader = new TileReader(zeros);
  const readings = ways.map(() => new Float32Array(tile.rows * tile.columns));
  for (const [at, unpack] of ways.entries()) await unpack(reader, tile, readings[at]);
  const centred = readings.findIndex((reading) => reading.every((zero) => zero === 2 ** (bits - 1)));
  if (isSymmetric && centred >= 0) return ways[centred];
  if (!isSymmetric && readings[0].every((zero, at) => zero === readings[1][at])) return ways[0];
  return module.unknown(`zero points from GPTQModel ${version} that can be read in two ways`);
}
