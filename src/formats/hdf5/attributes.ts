import { littleEndianCopy } from '../../codecs/byte-order';
import { nestedLists } from '../../codecs/numpy/nested-lists';
import { roundUp } from '../../core/io/bytes';
import { volume } from '../../core/model/box';
import { kindOf } from '../../core/model/dtype';
import { checkLimit } from '../../core/model/limits';
import type { Metadata, MetadataValue } from '../../core/model/metadata';
import { bytesLiteral, elementTexts, utf8Text } from '../../core/text/element-text';
import { counted } from '../../core/text/humanize';
import { parseDataspace, parseDatatype, type Datatype } from './datatype';
import type { Strings } from './strings';
import { walkNewTree } from './structures/b-trees';
import { NONE, type Fields, type Hdf5File, type OnLoss } from './structures/file';
import { openFractalHeap } from './structures/fractal-heap';
import { bodyOf, type Message, type ObjectHeader } from './structures/object-header';

const SHARED = { datatype: 1, dataspace: 2, message: 2 };
const HEAP_ID_BYTES = 8;

export class Attributes {
  readonly #file: Hdf5File;
  readonly #strings: Strings;
  #values = 0;

  constructor(file: Hdf5File, strings: Strings) {
    this.#file = file;
    this.#strings = strings;
  }

  async of(header: ObjectHeader, onLoss: OnLoss): Promise<Metadata> {
    const file = this.#file;
    const entries: [string, MetadataValue][] = [];
    const add = (read: () => Promise<Message> | Message): Promise<void> =>
      file.attempt(onLoss, async () => {
        entries.push(await this.#parse(await bodyOf(file, 'attribute', await read())));
      });
    for (const message of header.all('attribute')) await add(() => message);
    await file.attempt(onLoss, async () => {
      const info = await header.find('attributeInfo');
      if (!info) return;
      info.version(0, 0, 'a list of attributes');
      info.skip(info.u8() & 1 ? 2 : 0);
      const [heapAddress, tree] = [info.address(), info.address()];
      if (heapAddress === NONE) return;
      const heap = await openFractalHeap(file, heapAddress);
      await walkNewTree(file, tree, onLoss, (record) =>
        add(async () => ({ body: await heap(record.part(HEAP_ID_BYTES)), shared: !!(record.u8() & SHARED.message) })),
      );
      entries.sort(([a], [b]) => (a < b ? -1 : 1));
    });
    return Object.fromEntries(entries);
  }

  async #parse(fields: Fields): Promise<[string, MetadataValue]> {
    const [version, flags] = [fields.version(1, 3, 'an attribute'), fields.u8()];
    const lengths = [fields.u16(), fields.u16(), fields.u16()];
    fields.skip(version === 3 ? 1 : 0);
    const [nameField, typeField, spaceField] = lengths.map((length) =>
      fields.part(roundUp(length, version === 1 ? 8 : 1)),
    );
    const [name] = nameField.text(nameField.remaining).split('\0');
    const part = (kind: 'datatype' | 'dataspace', body: Fields): Promise<Fields> =>
      bodyOf(this.#file, kind, { body, shared: version > 1 && !!(flags & SHARED[kind]) });
    const type = parseDatatype(await part('datatype', typeField));
    const space = parseDataspace(await part('dataspace', spaceField));
    if (!space) return [name, null];
    const shape = [...space.shape, ...(type.axes ?? [])];
    const count = volume(shape);
    const bytes = fields.take(count * type.width);
    if (count === 0) return [name, []];
    if (type.dtype === 'opaque') return [name, `${counted(count, `${type.name} value`)}, not decoded`];
    checkLimit('rank', shape.length, fields.subject);
    checkLimit('metadataValues', (this.#values += count * Math.max(1, shape.length)), fields.subject);
    return [name, nestedLists(type.text ? await this.#texts(bytes, type) : numbers(bytes, type), shape)];
  }

  async #texts(bytes: Uint8Array, type: Datatype): Promise<string[]> {
    const texts: string[] = [];
    for (let at = 0; at < bytes.length; at += type.width) {
      const string = await this.#strings.decode(bytes.subarray(at, at + type.width), type);
      this.#file.spend(string.length);
      texts.push(utf8Text(string) ?? bytesLiteral(string));
    }
    return texts;
  }
}

/** What a number cannot hold stays text. */
function numbers(bytes: Uint8Array, type: Datatype): MetadataValue[] {
  const kind = kindOf(type.dtype);
  const fits = kind === 'int' ? Number.isSafeInteger : Number.isFinite;
  return elementTexts(type.dtype, littleEndianCopy(type.dtype, bytes, type.bigEndian)).map((text) =>
    kind === 'bool' ? text === 'true' : fits(Number(text)) ? Number(text) : text,
  );
}
