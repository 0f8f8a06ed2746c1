import { expect, test } from 'vitest';
import { concatBytes } from '../core/io/bytes';
import { IMAGES } from '../testing/image-records';
import { crcFunction } from './checksum';
import { imageState as stateWith } from './image-defect';
import { imageSize } from './image-size';

const crc32 = await crcFunction('crc32');
const imageState = (bytes) => stateWith(bytes, crc32);

test.each(['jpeg', 'progressive', 'png', 'gif', 'webp', 'bmp'])(
  'a %s is whole, and cut wherever it ends early',
  (type) => {
    const image = IMAGES[type];
    expect(imageState(image)).toBe('whole');
    expect(imageState(concatBytes([image, new Uint8Array(9)]))).toBe('whole');
    for (let length = 0; length < image.length; length++)
      expect(length < 12 ? ['cut', undefined] : ['cut']).toContain(imageState(image.slice(0, length)));
  },
);

test('a structure that makes no sense is damage', () => {
  expect(imageState(Uint8Array.of(0xff, 0xd8, 0xff, 0xd9))).toBe('damaged');
  expect(imageState(concatBytes([IMAGES.jpeg.subarray(0, -4), IMAGES.jpeg]))).toBe('damaged');
  expect(imageState(IMAGES.png.with(12, 0))).toBe('damaged');
  expect(imageState(IMAGES.gif.with(IMAGES.gif.length - 1, 7))).toBe('damaged');
});

test('a PNG is damaged wherever a bit of its pixels or of a checksum is flipped', () => {
  for (let at = 41; at < 80; at++) expect(imageState(IMAGES.png.with(at, IMAGES.png[at] ^ 1))).toBe('damaged');
});

test.each(Object.entries(IMAGES))('a %s has the size that Pillow gave it, and no other when it is cut', (_, image) => {
  expect(imageSize(image)).toEqual({ width: 5, height: 3 });
  for (let length = 0; length < image.length; length++)
    expect([undefined, { width: 5, height: 3 }]).toContainEqual(imageSize(image.slice(0, length)));
});
