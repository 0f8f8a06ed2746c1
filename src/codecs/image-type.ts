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

/** Few browsers can show one, so it has no `ImageType`. */
export function isTiff(head: Uint8Array): boolean {
  return hasMagic(head, 'II*\0') || hasMagic(head, 'MM\0*');
}

/** Undefined for what is neither an image that can be shown nor a TIFF. */
export function pictureExtension(head: Uint8Array): string | undefined {
  return isTiff(head) ? 'tif' : imageTypeOf(head)?.extension;
}

export function isPicture(head: Uint8Array): boolean {
  return pictureExtension(head) !== undefined;
}

/** Such as macOS's `._cat.jpg`, or Jupyter's copies in `.ipynb_checkpoints`. The folder that was given may have any name. */
export function isHiddenPath(path: string): boolean {
  return /(^|\/)\.[^/]*$|\/(\.[^/]*|__MACOSX|@eaDir)\/|^(\.ipynb_checkpoints|__MACOSX)\//.test(path);
}

/** Whether a name is that of a picture which MXNet can decode. */
export function isImagePath(path: string): boolean {
  return /\.(jpe?g|jpe|jfif|png|bmp|webp|tiff?)$/i.test(path) && !isHiddenPath(path);
}
