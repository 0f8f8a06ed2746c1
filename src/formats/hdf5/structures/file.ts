// The superblock, and reading the structures that it leads to.
// https://support.hdfgroup.org/documentation/hdf5/latest/_f_m_t4.html
import { Cursor } from '../../../codecs/cursor';
import { damageIn, failDamaged } from '../../../codecs/damage';
import { readBytes, readUpTo, type ByteSource } from '../../../core/io/byte-source';
import { hasMagic, uint32At } from '../../../core/io/bytes';
import { checkLimit } from '../../../core/model/limits';
import { fail, ProblemError, warning, type Problem, type ProblemCode } from '../../../core/model/problem';
import { cutShort } from '../../../core/tensor/plain-slice';
import { grouped } from '../../../core/text/humanize';
import { MAGIC } from '../names';
import { lookup3 } from './lookup3';

/** An address of all ones leads nowhere, and such a length has no bound. */
export const NONE = Infinity;
const MAX_SUPERBLOCK_BYTES = 128;
const SMALL_FILE_BYTES = 2 ** 18;
/** These cost only the structure that has them. Any other problem, such as a lost connection, ends the reading. */
const LOCAL_PROBLEMS: ProblemCode[] = ['corrupt', 'truncated', 'bad-checksum', 'unsupported', 'limit'];

/** Is called for a part that cannot be read, and reading then goes on with the next. */
export type OnLoss = (problem: Problem) => void;

export interface Superblock {
  /** Where it lies in the source. Addresses count from there. */
  base: number;
  /** Where it says that the file ends. */
  end: number;
  addressBytes: number;
  lengthBytes: number;
}

/** The fields of one structure. */
export class Fields extends Cursor {
  readonly #superblock: Superblock;
  /** Where its bytes lie in the source. */
  readonly offset: number;

  constructor(bytes: Uint8Array, subject: string, superblock: Superblock, offset: number) {
    super(bytes, subject);
    this.#superblock = superblock;
    this.offset = offset;
  }

  uint(width: number): number {
    const at = this.skip(width);
    let value = 0;
    for (let byte = width - 1; byte >= 0; byte--) value = value * 256 + this.bytes[at + byte];
    return value;
  }

  /** As an offset in the source. */
  address(): number {
    return this.#superblock.base + this.#orNone(this.#superblock.addressBytes);
  }

  length(): number {
    return this.uint(this.#superblock.lengthBytes);
  }

  bound(): number {
    return this.#orNone(this.#superblock.lengthBytes);
  }

  #orNone(width: number): number {
    const value = this.uint(width);
    return value === 2 ** (8 * width) - 1 ? NONE : value;
  }

  /** The next bytes, as a structure of their own. */
  part(length: number): Fields {
    const offset = this.offset + this.position;
    return new Fields(this.take(length), this.subject, this.#superblock, offset);
  }

  /** The same bytes, from their start. */
  again(): Fields {
    return new Fields(this.bytes, this.subject, this.#superblock, this.offset);
  }

  version(min: number, max: number, what: string): number {
    const version = this.u8();
    if (version >= min && version <= max) return version;
    return fail('unsupported', `${this.subject} is damaged, or too new: it has ${what} of version ${version}.`);
  }

  /** Checks the checksum that comes next, which covers all before it. */
  verify(): void {
    const covered = this.bytes.subarray(0, this.position);
    this.verifyAgainst(covered, uint32At(this.take(4), 0));
  }

  verifyAgainst(covered: Uint8Array, checksum: number): void {
    if (lookup3(covered) === checksum) return;
    fail(
      'bad-checksum',
      `${this.subject} is damaged: the structure at byte ${grouped(this.offset)} fails its checksum.`,
    );
  }
}

/** One pass over a file's structures. It counts what it reads, so that cyclic addresses cannot keep it going. */
export class Hdf5File {
  readonly source: ByteSource;
  readonly superblock: Superblock;
  #spent = 0;
  #isExhausted = false;

  constructor(source: ByteSource, superblock: Superblock) {
    this.source = source;
    this.superblock = superblock;
  }

  /** Another pass, with an allowance of its own. */
  anew(): Hdf5File {
    return new Hdf5File(this.source, this.superblock);
  }

  spend(bytes: number): void {
    const { path, size } = this.source;
    this.#spent += bytes;
    this.#isExhausted = true;
    checkLimit('headerBytes', this.#spent, path);
    checkLimit('structureReads', this.#spent / Math.max(size, SMALL_FILE_BYTES), path);
    this.#isExhausted = false;
  }

  corrupt(reason: string): never {
    return failDamaged(this.source.path, reason);
  }

  /** Undefined if the file has the range. */
  whyOutside(offset: number, length: number): Problem | undefined {
    const { path: file, size } = this.source;
    if (offset + length <= size) return undefined;
    if (offset + length <= this.superblock.end) return cutShort(this.source);
    return damageIn(file, 'an address or a length leads outside it');
  }

  require(offset: number, length: number): void {
    const problem = this.whyOutside(offset, length);
    if (problem) throw new ProblemError(problem);
  }

  fields(bytes: Uint8Array, offset: number): Fields {
    return new Fields(bytes, this.source.path, this.superblock, offset);
  }

  /** The cursor stands after the signature, if there is one. */
  async read(offset: number, length: number, signature = ''): Promise<Fields> {
    this.require(offset, length);
    this.spend(length);
    const fields = this.fields(await readBytes(this.source, offset, length), offset);
    if (!hasMagic(fields.take(signature.length), signature))
      this.corrupt(`the structure at byte ${grouped(offset)} does not begin with ${signature}`);
    return fields;
  }

  /** For a structure whose length is not yet known. */
  async readUpTo(offset: number, length: number, signature = ''): Promise<Fields> {
    this.require(offset, this.source.size < this.superblock.end ? Math.min(length, 16) : 1);
    return this.read(offset, Math.min(length, this.source.size - offset), signature);
  }

  /** For a structure that has `length` bytes and then their checksum, which the result leaves out. */
  async readChecked(offset: number, length: number, signature = ''): Promise<Fields> {
    const fields = await this.read(offset, length + 4, signature);
    const body = fields.again().part(length);
    fields.position = length;
    fields.verify();
    body.skip(signature.length);
    return body;
  }

  /** Gives undefined if the work meets damage. */
  async attempt<Result>(onLoss: OnLoss, work: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await work();
    } catch (thrown) {
      if (this.#isExhausted || !isDamage(thrown)) throw thrown;
      onLoss({ file: this.source.path, ...thrown.problem });
      return undefined;
    }
  }
}

export function isDamage(thrown: unknown): thrown is ProblemError {
  return thrown instanceof ProblemError && LOCAL_PROBLEMS.includes(thrown.problem.code);
}

/** It is at the start, or after a user block of 512 bytes times a power of two. */
export async function findSuperblock(source: ByteSource, start = 0): Promise<number | undefined> {
  for (let at = 0; start + at < source.size; at = Math.max(512, 2 * at)) {
    if (hasMagic(await readUpTo(source, start + at, MAGIC.length), MAGIC)) return start + at;
  }
  return undefined;
}

export async function openFile(
  source: ByteSource,
  base: number,
): Promise<{ file: Hdf5File; root: number; problems: Problem[] }> {
  const { path } = source;
  const bytes = await readUpTo(source, base, MAX_SUPERBLOCK_BYTES);
  if (bytes.length < MAX_SUPERBLOCK_BYTES) throw new ProblemError(cutShort(source));
  const [addressBytes, lengthBytes] = bytes.subarray(bytes[8] < 2 ? 13 : 9);
  const superblock = { base, end: 0, addressBytes, lengthBytes };
  const fields = new Fields(bytes, path, superblock, base);
  fields.skip(MAGIC.length);
  const version = fields.version(0, 3, 'a superblock');
  if (![addressBytes, lengthBytes].every((width) => [2, 4, 8].includes(width)))
    fields.corrupt('its addresses have an impossible width');
  fields.position = [24, 28, 12, 12][version];
  const declaredBase = fields.uint(addressBytes);
  fields.address();
  superblock.end = fields.address() - declaredBase;
  if (version < 2) {
    if (fields.address() !== NONE) {
      const message = `${path} is one of several files that HDF5's family or multi driver wrote, which are not read. Join them with h5repart or h5repack.`;
      fail('unsupported', message, { file: path });
    }
    fields.length();
  }
  const root = fields.address();
  if (version >= 2) fields.verify();

  const problems = source.size < superblock.end ? [cutShort(source)] : [];
  if (version === 3 && bytes[11] & 1) {
    const message = `${path} is still being written, or its writer stopped without closing it. Its latest changes may be missing.`;
    problems.push(warning('truncated', message, { file: path }));
  }
  return { file: new Hdf5File(source, superblock), root, problems };
}

/** How many bytes HDF5 gives to a field whose greatest value is `max`. */
export function widthFor(max: number): number {
  return Math.floor(Math.log2(Math.max(1, max)) / 8) + 1;
}
