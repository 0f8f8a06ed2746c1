import { setFlagsFromString } from 'node:v8';
import type { OpenCheckpoint } from '../api/open/open-checkpoint';

/** These take some 300 MB. */
const MANY_TENSORS = 200_000;

/** V8 lets garbage grow to several times what is in use. For work that holds much, this trades some time for memory. */
export function collectGarbageSooner(percent = 30): void {
  setFlagsFromString(`--heap-growing-percent=${percent}`);
}

export function limitGarbageOf(checkpoint: OpenCheckpoint | undefined): void {
  if (checkpoint && checkpoint.all.length > MANY_TENSORS) collectGarbageSooner(20);
}
