import { hasMagic } from '../core/io/bytes';
import type { ImageType } from '../core/model/records';

/** Enough to tell the type. */
export const IMAGE_HEAD_BYTES = 16;

/** Raster formats only: SVG can hold scripts, and is never shown. */
export function imageTypeOf(head: Uint8Array): ImageType | undefined {
  if (hasMagic(head, '\xff\xd8\xff')) return { mime: 'image/jpeg', extension: 'jpg' };
  if (hasMagic(head, '\x89PNG\r\n\x1a\n')) return { mime: 'image/png', extension: 'png' };
  if (hasMagic(head, 'GIF87a') || hasMagic(head, 'GIF89a')) return { mime: 'image/gif', extension: 'gif' };
  if (hasMagic(head, 'RIFF') && hasMagic(head, 'WEBP', 8)) return { mime: 'image/webp', extension: 'webp' };
  if (hasMagic(head, 'BM') && hasMagic(head, '\0\0\0\0', 6)) return { mime: 'image/bmp', extension: 'bmp' };
  return undefined;
}

/** Whether a name is that of a picture which MXNet can decode. A hidden file, such as macOS's `._cat.jpg`, is none. */
export function isImagePath(path: string): boolean {
  return /(^|\/)[^./][^/]*\.(jpe?g|png|bmp|webp)$/i.test(path);
}
