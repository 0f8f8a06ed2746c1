// What is known of a group or a dataset is a list of messages.
import { entryOf } from '../../../core/collections';
import { hasMagic } from '../../../core/io/bytes';
import { fail } from '../../../core/model/problem';
import type { Fields, Hdf5File } from './file';

const MESSAGES = {
  dataspace: 1,
  linkInfo: 2,
  datatype: 3,
  oldFill: 4,
  fill: 5,
  link: 6,
  externalFiles: 7,
  layout: 8,
  filters: 11,
  attribute: 12,
  continuation: 16,
  symbolTable: 17,
  attributeInfo: 21,
} as const;
type Kind = keyof typeof MESSAGES;

const LAST_KNOWN_TYPE = 24;
const FLAGS = { shared: 2, mustBeKnown: 128 };
const MAX_PREFIX_BYTES = 34;

export interface Message {
  body: Fields;
  /** The body only says where the real one is. */
  shared: boolean;
}

export class ObjectHeader {
  readonly #file: Hdf5File;
  readonly #messages = new Map<number, Message[]>();

  private constructor(file: Hdf5File) {
    this.#file = file;
  }

  static async read(file: Hdf5File, address: number): Promise<ObjectHeader> {
    const header = new ObjectHeader(file);
    const prefix = await file.readUpTo(address, MAX_PREFIX_BYTES);
    const isNew = hasMagic(prefix.bytes, 'OHDR');
    const blocks = [await (isNew ? firstNewBlock : firstOldBlock)(file, prefix)];
    // After a message's flags: three reserved bytes, or its order of creation.
    const skipped = isNew ? (prefix.bytes[5] & 4) / 2 : 3;
    const seen = new Set([address]);
    for (const block of blocks) {
      while (block.remaining >= (isNew ? 4 : 5) + skipped) {
        const [type, size, flags] = [block.uint(isNew ? 1 : 2), block.u16(), block.u8()];
        block.skip(skipped);
        const body = block.part(size);
        if (type > LAST_KNOWN_TYPE && flags & FLAGS.mustBeKnown)
          fail('unsupported', `${block.subject} is damaged, or too new: it has a message of type ${type}.`);
        if (type === MESSAGES.continuation) {
          const [next, length] = [body.address(), body.length()];
          if (seen.has(next)) file.corrupt("an object's header leads back into itself");
          seen.add(next);
          blocks.push(
            await (isNew ? file.readChecked(next, Math.max(0, length - 4), 'OCHK') : file.read(next, length)),
          );
        } else if (type > 0) entryOf(header.#messages, type, () => []).push({ body, shared: !!(flags & FLAGS.shared) });
      }
    }
    return header;
  }

  all(kind: Kind): Message[] {
    return this.#messages.get(MESSAGES[kind]) ?? [];
  }

  has(kind: Kind): boolean {
    return this.#messages.has(MESSAGES[kind]);
  }

  async find(kind: Kind): Promise<Fields | undefined> {
    const message = this.all(kind).at(0);
    return message && bodyOf(this.#file, kind, message);
  }

  async get(kind: Kind): Promise<Fields> {
    return (await this.find(kind)) ?? this.#file.corrupt(`a dataset has no ${kind}`);
  }
}

function firstOldBlock(file: Hdf5File, prefix: Fields): Promise<Fields> {
  if (prefix.u8() !== 1) file.corrupt('a link leads to no object');
  prefix.skip(7);
  return file.read(prefix.offset + 16, prefix.u32());
}

async function firstNewBlock(file: Hdf5File, prefix: Fields): Promise<Fields> {
  prefix.skip(4);
  prefix.version(2, 2, 'an object header');
  const flags = prefix.u8();
  prefix.skip((flags & 32 ? 16 : 0) + (flags & 16 ? 4 : 0));
  const size = prefix.uint(1 << (flags & 3));
  const block = await file.readChecked(prefix.offset, prefix.position + size);
  block.skip(prefix.position);
  return block;
}

/** A shared message, such as a named datatype, is in another object's header. */
export async function bodyOf(file: Hdf5File, kind: Kind, { body, shared }: Message): Promise<Fields> {
  const fields = body.again();
  if (!shared) return fields;
  const [version, place] = [fields.version(1, 3, 'a shared message'), fields.u8()];
  if (version === 3 && place === 1) {
    const message = `${fields.subject} keeps messages in a shared table, which is not read. Copy its datasets into a new file with h5py.`;
    fail('unsupported', message);
  }
  if (version === 1) fields.skip(6 + file.superblock.lengthBytes);
  const real = (await ObjectHeader.read(file, fields.address())).all(kind).at(0);
  return real && !real.shared ? real.body : file.corrupt(`a shared ${kind} is not where it should be`);
}
