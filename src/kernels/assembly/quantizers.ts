// A module of its own, which only a conversion to GGUF loads. Each quantizer takes whole blocks of float32 values from
// the input, and puts ggml's blocks in the second input.
export { widen } from './cast';
export { greatestMagnitude } from './lanes';
export { q4_k, q5_k, q6_k } from './k-blocks';
export { INPUT, INPUT_BYTES, SECOND_INPUT } from './memory';
export { q4_0, q5_0, q5_1, q8_0 } from './simple-blocks';
