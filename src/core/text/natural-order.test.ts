import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareNames } from './natural-order';

test("names are in the order of the platform's own collator", () => {
  const { compare } = new Intl.Collator('en', { numeric: true });
  const unit = fc.oneof(
    fc.constantFrom('0', '1', '9', '9'.repeat(17), 'a', 'A', '.', 'é', '٣', '\n'),
    fc.string({ maxLength: 1 }),
  );
  const text = fc.string({ unit, maxLength: 4 });
  const property = fc.property(text, text, text, (start, x, y) => {
    const [a, b] = [start + x, start + y];
    expect(Math.sign(compareNames(a, b))).toBe(compare(a, b) || (a < b ? -1 : Number(a > b)));
  });
  fc.assert(property, { seed: 1, numRuns: 20_000 });
});
