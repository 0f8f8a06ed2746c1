// Names for the members of a zip. A name from an .lst is untrusted, and must unpack on any system.
import { decodeText, encodeText } from '../../../core/io/bytes';
import { INVISIBLE } from '../../../core/text/visible';

/** Every file that we name ends in one of these, and no folder does, so the two never collide. */
const FILE_EXTENSION = /\.(jpe?g|jpe|jfif|tiff?|png|gif|webp|bmp|bin|txt|csv|safetensors)$/i;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)/i;
/** Most names are like this, and need no change. */
const PLAIN_NAME = /^((?!(con|prn|aux|nul|com\d|lpt\d)[./])[\w-]{1,200}(\/(?=[\w-])|\.[a-z]+$)){1,16}$/i;
/** File systems allow 255, and a number and an extension may be added. */
const MAX_PART_BYTES = 200;
const MAX_PARTS = 16;

export class MemberNames {
  /** In the form in which a file system that ignores case would compare them. */
  readonly #taken = new Set<string>();

  /** A safe and unused name that is as near to `wanted` as can be, and has the extension. */
  claim(wanted: string, extension: string, record: number): string {
    if (PLAIN_NAME.test(wanted) && wanted.endsWith(`.${extension}`) && this.#take(wanted)) return wanted;
    const folders = wanted.split(/[/\\]/).filter((part) => !/^\.{0,2}$/.test(part));
    const file = folders.pop() ?? '';
    const given = FILE_EXTENSION.exec(file)?.[0] ?? '';
    const ending =
      given
        .toLowerCase()
        .replace(/jpeg?|jfif/, 'jpg')
        .replace('tiff', 'tif') === `.${extension}`
        ? given
        : `.${extension}`;
    const safeFolders = folders.slice(-MAX_PARTS).map((folder) => safePart(folder).replace(FILE_EXTENSION, '$&_'));
    let stem = [...safeFolders, safePart(file.slice(0, file.length - given.length)) || String(record)].join('/');
    while (!this.#take(stem + ending)) stem += `-${record}`;
    return stem + ending;
  }

  #take(name: string): boolean {
    const before = this.#taken.size;
    return this.#taken.add(name.normalize('NFC').toLowerCase()).size > before;
  }
}

function safePart(part: string): string {
  const short = 3 * part.length <= MAX_PART_BYTES ? part : decodeText(encodeText(part).subarray(0, MAX_PART_BYTES));
  return short
    .replace(INVISIBLE, '_')
    .replace(/[<>:"|?*]|[. ]$/gu, '_')
    .replace(WINDOWS_DEVICE, '$&_');
}
