import type { Format } from './format';
import { lamp } from './lamp';
import { recordio } from './recordio';
import { tfV1 } from './tf-v1';

/** A file is offered to each format that it matches, in this order, until one takes it. */
export const FORMATS: readonly Format[] = [tfV1, recordio, lamp];
