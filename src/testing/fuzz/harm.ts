// Damaged copies of the corpus's files. A fixture and a seed always give the same one.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { deflateSync, gzipSync, unzipSync } from 'node:zlib';
import { wrappingOf } from '../../containers/probe';
import { varints } from '../built-files';
import { filesAt } from '../sessions';
import { reseal } from './reseal';

const MADE = 'e2e/corpus/made';
export const FIXTURES = readdirSync(MADE);

const EXTREMES = [0, 1, 7, 8, 15, 16, 24, 27, 28, 29, 31, 32, 40, 53, 63, 64].flatMap((bits) => [
  2n ** BigInt(bits) - 1n,
  2n ** BigInt(bits),
]);
const ODD_JSON = ['-1', '0.5', '1e400', 'null', '[]', '{}', '""', '"__proto__"', '[[0]]', 'true'];

/** Gives a whole number below `bound`. */
type Dice = (bound: number) => number;
type Harm = (bytes: Buffer, at: number, roll: Dice) => Buffer;

function dice(seed: string): Dice {
  let count = 0;
  return (bound) => createHash('sha256').update(`${seed} ${count++}`).digest().readUInt32LE() % (bound || 1);
}

const pick = <T>(choices: readonly T[], roll: Dice): T => choices[roll(choices.length)];

function overwrite(bytes: Buffer, at: number, patch: Uint8Array): Buffer {
  bytes.set(patch.subarray(0, bytes.length - at), at);
  return bytes;
}

/** Puts `patch` in place of the first match from `at`, in what may be text. */
function rewrite(bytes: Buffer, at: number, token: RegExp, patch: string): Buffer {
  const rest = bytes.toString('latin1', at).replace(token, patch);
  return Buffer.concat([bytes.subarray(0, at), Buffer.from(rest, 'latin1')]);
}

const integer = (roll: Dice, width: number): Uint8Array =>
  new Uint8Array(BigUint64Array.of(pick(EXTREMES, roll)).buffer, 0, width);
const excerpt = (bytes: Buffer, roll: Dice): Buffer =>
  Buffer.from(bytes.subarray(roll(bytes.length)).subarray(0, roll(64)));

const HARMS: Harm[] = [
  (bytes, at) => bytes.subarray(0, at),
  (bytes, at, roll) => overwrite(bytes, at, Uint8Array.of(bytes[at] ^ (1 << roll(8)))),
  (bytes, at, roll) => overwrite(bytes, at, Uint8Array.of(bytes[at] + roll(9) - 4)),
  (bytes, at, roll) => overwrite(bytes, at, Uint8Array.of(roll(256))),
  (bytes, at, roll) => overwrite(bytes, at, new Uint8Array(roll(200))),
  (bytes, at, roll) => overwrite(bytes, at, integer(roll, pick([1, 2, 4, 8], roll))),
  (bytes, at, roll) => overwrite(bytes, at - (at % 4), integer(roll, pick([4, 8], roll))),
  (bytes, at, roll) => overwrite(bytes, at, varints([pick(EXTREMES, roll)])),
  // Where a small 64-bit number is, there is most likely a length.
  (bytes, at, roll) => overwrite(bytes, Math.max(0, bytes.indexOf(new Uint8Array(7), at) - 1), integer(roll, 8)),
  (bytes, at, roll) => overwrite(bytes, at, excerpt(bytes, roll)),
  (bytes, at, roll) => Buffer.concat([bytes.subarray(0, at), excerpt(bytes, roll), bytes.subarray(at + roll(64))]),
  (bytes, at, roll) => rewrite(bytes, at, /\d/, String(roll(10))),
  (bytes, at, roll) => rewrite(bytes, at, /\d+/, String(pick(EXTREMES, roll))),
  (bytes, at, roll) => rewrite(bytes, at, /(?<=[:,[] ?)(\d+|"[^"]*"|\[[^\]]*\])/, pick(ODD_JSON, roll)),
];

/** Headers and indexes lie at the ends of a file. */
function place(length: number, roll: Dice): number {
  const near = roll(Math.min(length, pick([128, 1024, 4096], roll)));
  return pick([near, near, Math.max(0, length - 1 - near), roll(length)], roll);
}

/** Some fixtures are damaged by design. */
function unlessDamaged(packed: Uint8Array): Buffer | undefined {
  try {
    return unzipSync(packed);
  } catch {
    return undefined;
  }
}

type MemoryFile = { path: string; content: Uint8Array };

export function cleanFiles(fixture: string): MemoryFile[] {
  return filesAt(join(MADE, fixture))
    .filter(({ path }) => basename(path) !== 'expected.json')
    .map(({ path }) => ({ path, content: new Uint8Array(readFileSync(join(MADE, path))) }));
}

/** A fixture's files as a bad disk or copy leaves them: one is cut or has a wrong byte, and no checksum is repaired. */
export function corruptedFiles(fixture: string, seed: number): MemoryFile[] {
  const roll = dice(`${fixture} ${seed} corrupted`);
  const files = cleanFiles(fixture);
  const victim = pick(files, roll);
  const at = roll(victim.content.length);
  victim.content = roll(4) === 0 ? victim.content.slice(0, at) : victim.content.fill(roll(256), at, at + 1);
  return files;
}

/** A fixture's files, with one of them harmed in one to three places. */
export async function harmedFiles(fixture: string, seed: number): Promise<MemoryFile[]> {
  const roll = dice(`${fixture} ${seed}`);
  const files = cleanFiles(fixture);
  const victim = pick(files, roll);
  // Harm to compressed bytes seldom gets past the inflater, so mostly what they hold is harmed.
  const wrapping = wrappingOf(victim.content);
  const inflated = wrapping && roll(4) > 0 ? unlessDamaged(victim.content) : undefined;
  const clean = inflated ?? victim.content;
  let bytes: Buffer = Buffer.from(clean);
  for (let left = pick([1, 1, 2, 3], roll); left > 0; left--) {
    bytes = pick(HARMS, roll)(bytes, place(bytes.length, roll), roll);
  }
  if (bytes.length === clean.length && roll(8) > 0) await reseal(clean, bytes);
  victim.content = new Uint8Array(inflated ? (wrapping === 'gzip' ? gzipSync : deflateSync)(bytes) : bytes);
  return files;
}
