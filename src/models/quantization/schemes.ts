import { affine } from './affine';
import { bnbFp4, bnbInt8, bnbNf4 } from './bitsandbytes';
import { compressedFp8, compressedInt } from './compressed-tensors';
import { fp8Block } from './fp8';
import { awq, gptq } from './gptq';
import { mlxAffine } from './mlx';
import { mxfp4 } from './mxfp4';
import type { Scheme } from './scheme';

/** A module is of the first scheme that marks it and serves the config's method. */
export const SCHEMES: Scheme[] = [
  bnbNf4,
  bnbFp4,
  bnbInt8,
  gptq,
  awq,
  compressedInt,
  compressedFp8,
  fp8Block,
  mxfp4,
  mlxAffine,
  affine,
];
