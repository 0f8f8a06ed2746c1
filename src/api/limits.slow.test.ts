import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'vite';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { field, recordPart } from '../testing/built-files';
import {
  deflatedZip,
  emptySparseArrays,
  falseStarts,
  join,
  npy,
  repeated,
  safetensors,
  snappyIndexTable,
  u32,
  u64,
  v1Entry,
  v1Records,
} from '../testing/oversized-files';
import { LIMITS } from '../core/model/limits';
import { grouped } from '../core/text/humanize';

// Inside the project, so that the built script finds its packages.
mkdirSync('node_modules/.cache', { recursive: true });
const scratch = mkdtempSync(resolve('node_modules/.cache/limits-'));

beforeAll(
  () =>
    build({
      configFile: 'src/testing/fuzz/vite.config.ts',
      build: { ssr: 'src/testing/fuzz/inspect.ts', outDir: scratch },
    }),
  60_000,
);
afterAll(() => rmSync(scratch, { recursive: true }));

/** The problems' text. The process is ended, and the test fails, if the files take too much heap or time. */
async function problemsUnderCap(contents, heapMb = 128) {
  const folder = mkdtempSync(`${scratch}/case-`);
  for (const [name, bytes] of Object.entries(contents)) writeFileSync(`${folder}/${name}`, await bytes);
  const words = [`--max-old-space-size=${heapMb}`, `${scratch}/inspect.js`, folder];
  const { stdout } = await promisify(execFile)(process.execPath, words, { timeout: 50_000 });
  const { problems, faults } = JSON.parse(stdout);
  expect(faults).toEqual([]);
  return problems.join('\n');
}

const gguf = (tensors, keys, ...rest) => join('GGUF', u32(3), u64(tensors, keys), ...rest);
const pickled = (...parts) => ({ 'a.pt': deflatedZip('a/data.pkl', join('\x80\x02', ...parts, '.')) });
const lamp = (tensors) => JSON.stringify({ tensors, location: 'blob', byteOffset: 0, byteLength: 2 ** 20 });
const vector = field(2, field(1, 4));
/** Each list has the one before it twice. */
const doubling = join(']q\0', repeated('0(h\0h\0lq\0', 40));

// prettier-ignore
test.each([
  ['headerBytes', 'an inflated pickle', () => ({ 'a.pt': deflatedZip('a/data.pkl', join('X', u32(2 ** 28), randomBytes(2 ** 20)), 2 ** 29) })],
  ['headerBytes', 'a NumPy header', () => ({ 'a.npy': join('\x93NUMPY\x02\0', u32(2 ** 31), '{') })],
  ['itemBytes', 'a Snappy block', () => ({ 'a.ckpt': snappyIndexTable(2 ** 31) })],
  ['snappyRatio', 'a Snappy block', () => ({ 'a.ckpt': snappyIndexTable(2 ** 27) })],
  ['tensors', 'MXNet', () => ({ 'a.params': join(u64(0x112, 0, 3e6), Buffer.alloc(2 ** 24)) })],
  ['slices', 'V1', () => ({ 'a.ckpt': v1Records(repeated(v1Entry('a', join(), repeated(field(4, join()), 2.1e6)), 2)) }), 640],
  ['fields', 'V1', () => ({ 'a.ckpt': v1Records(join(v1Entry('a', vector, join()), repeated(field(9, 0), 6e6))) }), 640],
  ['rank', 'V1', () => ({ 'a.ckpt': v1Records(v1Entry('a', repeated(vector, 5e5), join())) })],
  ['rank', 'NumPy', () => ({ 'a.npy': npy(`(${'1,'.repeat(65)})`) })],
  ['values', 'NumPy', () => ({ 'a.npy': npy('(4294967296, 4294967296)') })],
  ['shards', 'a name', () => ({ 'a-00000-of-999999999': v1Records(v1Entry('a', vector, join())) })],
  ['nesting', 'JSON', () => ({ list: join('{"byteOffset":', repeated('[', 2e7)) })],
  ['nesting', 'a pickle', () => pickled(']', repeated('\x85', 1e5))],
  ['nesting', 'GGUF', () => ({ 'a.gguf': gguf(0, 1, u64(1), 'k', u32(9), repeated(join(u32(9), u64(1)), 1e5)) })],
  ['nesting', 'ONNX', () => ({ 'a.onnx': nestedGraphs(300) })],
  ['jsonValues', 'JSON', () => ({ list: join('{"byteOffset":[', repeated('[],', 1.3e7), '0]}') })],
  ['metadataValues', 'GGUF', () => ({ 'a.gguf': gguf(0, 1, u64(1), 'k', u32(9, 0), u64(2e7), Buffer.alloc(2e7)) })],
  ['pickleSteps', 'a pickle', () => pickled(repeated('ca\nb\n0', 1e6))],
  ['framingReads', 'RecordIO', () => ({ 'a.rec': falseStarts(1000) })],
  ['unstoredValues', 'sparse arrays that add up', () => ({ 'a.params': emptySparseArrays(2000, 2 ** 14, 2 ** 11) })],
  ['unstoredValues', 'one sparse array', () => ({ 'a.params': emptySparseArrays(1, 2 ** 30, 2 ** 20) })],
].map(([name, where, files, heapMb]) => ({ name, where, files, heapMb })))('the limit on $name is named for $where', async ({ name, files, heapMb }) => {
  const { max, unit } = LIMITS[name];
  expect(await problemsUnderCap(files(), heapMb)).toContain(`${grouped(max)} ${unit}`);
});

function nestedGraphs(depth) {
  let graph = join();
  for (let level = 0; level < depth; level++) {
    graph = field(
      1,
      join(field(2, join('y')), field(4, join('If')), field(5, join(field(1, join('g')), field(6, graph)))),
    );
  }
  return join(field(1, 8), field(7, graph));
}

const spaces = ' '.repeat(1e6);

// prettier-ignore
test.each([
  ['a length past the end', () => ({ 'a.gguf': gguf(0, 1, u64(2 ** 27), 'k'.repeat(64)) }), /cut short/],
  ['an impossible inflated size', () => ({ 'a.npz': deflatedZip('a.npy', npy('(0,)'), 2 ** 31) }), /size is impossible/],
  ['more inflated data than is declared', () => ({ 'a.npz': deflatedZip('a.npy', join(npy('(0,)'), Buffer.alloc(2 ** 25)), npy('(0,)').length) }), /^$|CRC/],
  ['huge axes beside one of 0', () => ({ 'a.npy': npy('(4294967296, 0, 4294967296, 4294967296)') }), /^$/],
  ['the same in safetensors', () => ({ a: safetensors('{"a":{"dtype":"F32","shape":[1e15,1e15,0],"data_offsets":[0,0]}}') }), /^$/],
  ['a pickle that doubles forty times', () => pickled(doubling), /^$/],
  ['a huge tensor with no slice', () => ({ 'a.ckpt': v1Records(v1Entry('a', field(2, field(1, 2 ** 50)), join())) }), /lacks/],
  ['tensors that all share their bytes', () => ({ blob: Buffer.alloc(2 ** 20), list: lamp(Array.from({ length: 10_000 }, () => ({ dims: [2 ** 20], dataType: 1, byteOffset: 0, byteLength: 2 ** 20 }))) }), /shares them/],
  ['nothing but magics', () => ({ 'a.rec': join(repeated(recordPart('a'), 100), repeated(u32(0xced7230a), 1e6)) }), /damaged/],
  ['long runs of spaces in an .idx and an .lst', () => ({ 'a.rec': recordPart('a'), 'a.idx': `0\t0\nk${spaces}k\n`, 'a.lst': `0\t${spaces}\t${spaces}\n` }), /a\.idx has 1 line.*\n.*a\.lst has 1 line/],
  ['a million blank lines in a checkpoint file', () => ({ 'a.ckpt': v1Records(v1Entry('a', vector, join())), checkpoint: '\n'.repeat(1e6) }), /lacks/],
])('a file with %s is dealt with under the caps', async (_, files, expected) => {
  expect(await problemsUnderCap(files(), 256)).toMatch(expected);
});
