// Follows an image's structure to its end, as a decoder would. No pixel is decoded.
import { imageTypeOf } from './image-type';

/** `cut`: the bytes end before the image does. `damaged`: its structure makes no sense. */
type ImageDefect = 'cut' | 'damaged';

type Crc32 = (bytes: Uint8Array) => number;
type StructureCheck = (bytes: Uint8Array, view: DataView, crc32: Crc32) => ImageDefect | 'whole';

const JPEG = { startOfScan: 0xda, end: 0xd9 };
const PNG = { IHDR: 0x49484452, IDAT: 0x49444154, IEND: 0x49454e44 };
const GIF = { extension: 0x21, image: 0x2c, trailer: 0x3b };

/** ITU T.81, annex B. Segments are hopped over, since a thumbnail inside one has an end marker of its own. */
const jpeg: StructureCheck = (bytes, view) => {
  let [hasFrame, hasScan] = [false, false];
  for (let at = bytes.indexOf(0xff, 2); at >= 0 && at + 1 < bytes.length; at = bytes.indexOf(0xff, at)) {
    const marker = bytes[++at];
    if (marker === JPEG.end) return hasFrame && hasScan ? 'whole' : 'damaged';
    // A stuffed zero, a fill byte and a restart marker have no segment.
    if (marker <= 1 || marker === 0xff || (marker >= 0xd0 && marker <= 0xd7)) continue;
    if (marker < 0xc0 || marker === 0xd8) return 'damaged';
    if (at + 3 > bytes.length) break;
    hasFrame ||= marker <= 0xcf && marker !== 0xc4 && marker !== 0xc8 && marker !== 0xcc;
    hasScan ||= marker === JPEG.startOfScan;
    at += 1 + view.getUint16(at + 1);
  }
  return 'cut';
};

/** Each chunk is a length, a type, the data and a checksum. */
const png: StructureCheck = (bytes, view, crc32) => {
  const { length } = bytes;
  let hasData = false;
  for (let at = 8; at + 12 <= length; at += 12 + view.getUint32(at)) {
    const type = view.getUint32(at + 4);
    if (at === 8 && type !== PNG.IHDR) return 'damaged';
    const end = at + 8 + view.getUint32(at);
    if (end + 4 > length) break;
    if (crc32(bytes.subarray(at + 4, end)) !== view.getUint32(end)) return 'damaged';
    if (type === PNG.IEND) return hasData ? 'whole' : 'damaged';
    hasData ||= type === PNG.IDAT;
  }
  return 'cut';
};

const gif: StructureCheck = (bytes) => {
  const paletteBytes = (flags: number): number => (flags & 0x80 ? 6 << (flags & 7) : 0);
  let hasImage = false;
  for (let at = 13 + paletteBytes(bytes[10]); at < bytes.length; at++) {
    if (bytes[at] === GIF.trailer) return hasImage ? 'whole' : 'damaged';
    if (bytes[at] !== GIF.extension && bytes[at] !== GIF.image) return 'damaged';
    hasImage ||= bytes[at] === GIF.image;
    at += bytes[at] === GIF.image ? 11 + paletteBytes(bytes[at + 9]) : 2;
    while (at < bytes.length && bytes[at] > 0) at += 1 + bytes[at];
  }
  return 'cut';
};

const webp: StructureCheck = ({ length }, view) => (8 + view.getUint32(4, true) > length ? 'cut' : 'whole');

/** The file's own size is often left at 0, so plain rows are measured instead. */
const bmp: StructureCheck = ({ length }, view) => {
  if (length < 26) return 'cut';
  const start = view.getUint32(10, true);
  const rows = (width: number, height: number, bits: number): number => 4 * Math.ceil((width * bits) / 32) * height;
  if (view.getUint32(14, true) === 12) {
    const size = rows(view.getUint16(18, true), view.getUint16(20, true), view.getUint16(24, true));
    return start + size > length ? 'cut' : 'whole';
  }
  if (length < 38) return 'cut';
  const size = [0, 3].includes(view.getUint32(30, true))
    ? rows(view.getUint32(18, true), Math.abs(view.getInt32(22, true)), view.getUint16(28, true))
    : view.getUint32(34, true);
  return start + size > length ? 'cut' : 'whole';
};

const CHECKS: Record<string, StructureCheck> = { jpg: jpeg, png, gif, webp, bmp };

/** Undefined for what is no image of a type that `imageTypeOf` knows. */
export function imageState(bytes: Uint8Array, crc32: Crc32): ImageDefect | 'whole' | undefined {
  const type = imageTypeOf(bytes);
  return type && CHECKS[type.extension](bytes, new DataView(bytes.buffer, bytes.byteOffset, bytes.length), crc32);
}
