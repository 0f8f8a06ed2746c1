// An image's size as its header gives it. As in TensorFlow, no EXIF rotation is applied.
import { hasMagic } from '../core/io/bytes';
import { pictureExtension } from './image-type';

type Size = [width: number, height: number];
/** Throws a RangeError if the bytes end too soon. */
type Reader = (view: DataView, bytes: Uint8Array) => Size | undefined;

const TIFF = { width: 256, height: 257, short: 3 };

const jpg: Reader = (view, bytes) => {
  for (let at = bytes.indexOf(0xff, 2); at >= 0; at = bytes.indexOf(0xff, at)) {
    const marker = view.getUint8(++at);
    if (marker <= 1 || marker === 0xff || (marker >= 0xd0 && marker <= 0xd8)) continue;
    const isFrame = marker >= 0xc0 && marker <= 0xcf && marker !== 0xc4 && marker !== 0xc8 && marker !== 0xcc;
    if (isFrame) return [view.getUint16(at + 6), view.getUint16(at + 4)];
    at += 1 + view.getUint16(at + 1);
  }
  return undefined;
};

const webp: Reader = (view, bytes) => {
  if (hasMagic(bytes, 'VP8X', 12)) return [1 + (view.getUint32(23, true) >>> 8), 1 + (view.getUint32(26, true) >>> 8)];
  if (hasMagic(bytes, 'VP8 ', 12)) return [view.getUint16(26, true) & 0x3fff, view.getUint16(28, true) & 0x3fff];
  const bits = view.getUint32(21, true);
  return hasMagic(bytes, 'VP8L', 12) ? [1 + (bits & 0x3fff), 1 + ((bits >>> 14) & 0x3fff)] : undefined;
};

const tif: Reader = (view, bytes) => {
  const little = hasMagic(bytes, 'II');
  const directory = view.getUint32(4, little);
  const size: Size = [0, 0];
  for (let left = view.getUint16(directory, little), at = directory + 2; left > 0; left--, at += 12) {
    const tag = view.getUint16(at, little);
    if (tag !== TIFF.width && tag !== TIFF.height) continue;
    const isShort = view.getUint16(at + 2, little) === TIFF.short;
    size[tag - TIFF.width] = isShort ? view.getUint16(at + 8, little) : view.getUint32(at + 8, little);
  }
  return size;
};

const READERS: Record<string, Reader> = {
  jpg,
  webp,
  tif,
  png: (view, bytes) => (hasMagic(bytes, 'IHDR', 12) ? [view.getUint32(16), view.getUint32(20)] : undefined),
  gif: (view) => [view.getUint16(6, true), view.getUint16(8, true)],
  bmp: (view) =>
    view.getUint32(14, true) === 12
      ? [view.getUint16(18, true), view.getUint16(20, true)]
      : [view.getInt32(18, true), Math.abs(view.getInt32(22, true))],
};

/** Undefined for what is no image, or is damaged in its header. */
export function imageSize(bytes: Uint8Array): { width: number; height: number } | undefined {
  const type = pictureExtension(bytes);
  if (!type) return undefined;
  try {
    const [width, height] = READERS[type](new DataView(bytes.buffer, bytes.byteOffset, bytes.length), bytes) ?? [0, 0];
    return width > 0 && height > 0 ? { width, height } : undefined;
  } catch (thrown) {
    if (thrown instanceof RangeError) return undefined;
    throw thrown;
  }
}
