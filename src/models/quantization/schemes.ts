import { fp8Block } from './fp8';
import type { Scheme } from './scheme';

/** A module is of the first scheme that marks it and serves the config's method. */
export const SCHEMES: Scheme[] = [fp8Block];
