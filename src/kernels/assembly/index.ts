export { countIntoBins } from './bins';
export { crc32, crc32c } from './crc';
export { sumLines } from './lines';
export { COLUMN_SUMS, COUNTERS, INPUT, INPUT_BYTES, RESULTS, ROW_SUMS, SECOND_INPUT } from './memory';
export { sumFinitePairs, sumPairs } from './pairs';
export { sortSingles } from './sort';
export { countBytes, countHalves, accumulateSingles } from './accumulate';
export { scaleBytes, scaleFields } from './dequantize';
export { TILE_CODES, TILE_SCALES, TILE_VALUES, TILE_ZEROS } from './memory';
