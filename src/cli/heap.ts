import { setFlagsFromString } from 'node:v8';

/** V8 lets garbage grow to several times what is in use. For work that holds much, this trades some time for memory. */
export function collectGarbageSooner(): void {
  setFlagsFromString('--heap-growing-percent=30');
}
