import { expect, test } from 'vitest';
import { concatBytes } from '../core/io/bytes';
import { IMAGES } from '../testing/image-records';
import { imageState } from './image-defect';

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
