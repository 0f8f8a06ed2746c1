// NumPy's strings all have one width, and shorter ones are padded with NULs.
import { fail } from '../../core/model/problem';
import type { Elements } from '../../core/tensor/elements';

const BATCH_BYTES = 2 ** 20;

async function* stringRuns(runs: AsyncIterable<Elements>): AsyncGenerator<Uint8Array[]> {
  for await (const run of runs) {
    if (!Array.isArray(run)) throw new TypeError('Expected strings, but found numbers');
    yield run;
  }
}

/** The width that holds every string of the tensor `name`. */
export async function measureWidth(name: string, runs: AsyncIterable<Elements>): Promise<number> {
  let width = 1;
  for await (const run of stringRuns(runs)) {
    for (const item of run) {
      width = Math.max(width, item.length);
      if (item.at(-1) !== 0) continue;
      const message = `A string in "${name}" ends with a NUL byte, which NumPy would drop. Leave that tensor out, or choose another format.`;
      fail('unsupported', message, { tensor: name });
    }
  }
  return width;
}

export async function* paddedStrings(runs: AsyncIterable<Elements>, width: number): AsyncGenerator<Uint8Array> {
  const step = Math.ceil(BATCH_BYTES / width);
  for await (const run of stringRuns(runs)) {
    for (let at = 0; at < run.length; at += step) {
      const items = run.slice(at, at + step);
      const bytes = new Uint8Array(items.length * width);
      items.forEach((item, index) => bytes.set(item, index * width));
      yield bytes;
    }
  }
}
