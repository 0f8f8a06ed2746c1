// Small images, and record files of them.
import { concatBytes, encodeText } from '../core/io/bytes';
import { irHeaderBytes } from '../formats/records/recordio/payloads/ir-header';
import { recordPart } from './built-files';

const decoded = (base64: string): Uint8Array => Uint8Array.from(Buffer.from(base64, 'base64'));

/** Of 5 by 3 pixels, saved by Pillow 12.3. The progressive JPEG has an end marker in its comment, and the GIF two frames. */
export const IMAGES = {
  jpeg: decoded(
    '/9j/4AAQSkZJRgABAQAAAQABAAD/2wBDAAgGBgcGBQgHBwcJCQgKDBQNDAsLDBkSEw8UHRofHh0aHBwgJC4nICIsIxwcKDcpLDAxNDQ0Hyc5PTgyPC4zNDL/wAALCAADAAUBAREA/8QAFAABAAAAAAAAAAAAAAAAAAAABf/EABkQAQEAAwEAAAAAAAAAAAAAAAECAAMREv/aAAgBAQAAPwB/dTFhD5GR4Z//2Q==',
  ),
  progressive: decoded(
    '/9j/4AAQSkZJRgABAQAAAQABAAD//gAE/9n/2wBDAAgGBgcGBQgHBwcJCQgKDBQNDAsLDBkSEw8UHRofHh0aHBwgJC4nICIsIxwcKDcpLDAxNDQ0Hyc5PTgyPC4zNDL/wgALCAADAAUBAREA/8QAFAABAAAAAAAAAAAAAAAAAAAABP/aAAgBAQAAAAF//8QAFRABAQAAAAAAAAAAAAAAAAAAAAH/2gAIAQEAAQUCr//EABQQAQAAAAAAAAAAAAAAAAAAAAD/2gAIAQEABj8Cf//EABcQAAMBAAAAAAAAAAAAAAAAAAABIRH/2gAIAQEAAT8hfHJD/9oACAEBAAAAEP8A/8QAFhABAQEAAAAAAAAAAAAAAAAAAREA/9oACAEBAAE/EEMcIYb/2Q==',
  ),
  png: decoded(
    'iVBORw0KGgoAAAANSUhEUgAAAAUAAAADCAIAAADUVFKvAAAAI0lEQVR4nGNk+M8g+F0DjlhCL5+AcT4Ifv8A4X8Q/A4R/QAA7McW6Ydom8IAAAAASUVORK5CYII=',
  ),
  gif: decoded(
    'R0lGODdhBQADAIEAACLtUGbJm6KqfN2KXSwAAAAABQADAAAIDgABCAQQoKCAgwgHDAgIACH5BAEAAAQALAAAAAAFAAMAgSLtUGbJm6KqfN2KXQgPAAcMEECQIIEACAEoBBAQADs=',
  ),
  webp: decoded(
    'UklGRmQAAABXRUJQVlA4IFgAAABQAgCdASoFAAMAAUAmJbACdLoB+AADMhongQAA/uf3TFuNVe+fi//Irl0h/cehbxyncguLig4v1L7H5e3yZ1PjP+c738/qbac/rv/Nm1/qbzDxwN/zUAAA',
  ),
  bmp: decoded(
    'Qk1mAAAAAAAAADYAAAAoAAAABQAAAAMAAAABABgAAAAAADAAAADEDgAAxA4AAAAAAAAAAAAAkKWquJy74JPMCIrdMIHuAMjSVfDJZhjAd0C3iGiumQAA/wAo9hFQ7SJ45DOg20QA',
  ),
  tiff: decoded(
    'SUkqAAgAAAAJAAABBAABAAAABQAAAAEBBAABAAAAAwAAAAIBAwABAAAACAAAAAMBAwABAAAAAQAAAAYBAwABAAAAAQAAABEBBAABAAAAegAAABYBBAABAAAAAwAAABcBBAABAAAADwAAABwBAwABAAAAAQAAAAAAAACWmp6jp6uwl5ugpKitlJg=',
  ),
};

export interface ImageRecord {
  label: number;
  name: string;
  content: Uint8Array | string;
}

/** `set.rec`, `set.idx` and `set.lst`, as im2rec lays them out. Keys count down to 1, and the list is in their order. */
export function imageSet(records: ImageRecord[]): Record<string, Uint8Array | string> {
  const keyOf = (number: number): number => records.length - number;
  const parts = records.map(({ label, content }, number) =>
    recordPart(
      concatBytes([irHeaderBytes([label], keyOf(number)), typeof content === 'string' ? encodeText(content) : content]),
    ),
  );
  let offset = 0;
  return {
    'set.rec': concatBytes(parts),
    'set.idx': parts.map(({ length }, number) => `${keyOf(number)}\t${(offset += length) - length}\n`).join(''),
    'set.lst': records
      .map(({ label, name }, number) => `${keyOf(number)}\t${label}\t${name}\n`)
      .toReversed()
      .join(''),
  };
}

/** Record 2 is cut, 4 and 7 are no images, and 5 and 6 repeat 0 and 1, the latter under another label. */
export const DEFECTIVE_SET = imageSet([
  { label: 0, name: 'cat/img10.jpg', content: IMAGES.jpeg },
  { label: 1, name: 'dog/img2.png', content: IMAGES.png },
  { label: 0, name: 'cat/IMG9.jpg', content: IMAGES.jpeg.subarray(0, -9) },
  { label: 0.1, name: 'cafe\u0301/a b.gif', content: IMAGES.gif },
  { label: 1, name: 'dog/img3.jpg', content: '<html>404 Not Found</html>' },
  { label: 0, name: 'cat/img1.jpg', content: IMAGES.jpeg },
  { label: -2, name: 'owl/img1.png', content: IMAGES.png },
  { label: 1, name: 'dog/empty.jpg', content: '' },
]);
