export { countIntoBins } from './bins';
export { crc32, crc32c } from './crc';
export { COUNTERS, INPUT, INPUT_BYTES, RESULTS, SECOND_INPUT } from './memory';
export { sumFinitePairs, sumPairs } from './pairs';
export { sortSingles } from './sort';
export { countBytes, countHalves, accumulateSingles } from './accumulate';
