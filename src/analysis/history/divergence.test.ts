import { expect, test } from 'vitest';
import { indices } from '../../core/collections';
import { lossEvents } from './divergence';

function judged(losses, { metric = 'loss', vocabulary, source = 'log', others = [] } = {}) {
  const curve = { metric, source: source || undefined, points: losses.map((loss, at) => [5 * (at + 1), loss]) };
  return lossEvents([curve, ...others], vocabulary, (step) => `step ${step}`).map((one) => [one.severity, one.step]);
}

/** Logged by Transformers' Trainer, under a warm-up that went too far. */
const CLIMBS = [4.08, 4.08, 2.99, 3.28, 3.3, 3.84, 3.24, 3.36, 4.13, 5.45, 7.43, 10.84, 12.58, 22.66, 18.26, 30.34];
const noise = (at) => 1 + 0.9 * Math.sin(at * at);

test.each([
  ['climbs', CLIMBS, 45],
  ['has only begun to climb', CLIMBS.slice(0, 12), 45],
  ['leaps at its last entry', [3, 3, 3, 191], 20],
  ['falls back to a plateau', [10.8, 6, 4, 3, 2.6, 2.5, 2.5, 2.4, 7, 7.1, 7], 45],
  ['climbs early, and stays', [3, 3, 2.9, 2.8, 9, ...indices(95).fill(30)], 25],
  ['climbs for most of its log', indices(40).map((at) => 4 * 1.1 ** Math.max(0, at - 4)), 40],
  ['turns to NaN', [3, 2, NaN, NaN], 15],
  ['is high from the start', [120, 191, 150, 160, 140], 5],
])('a loss that %s diverges', (_, losses, step) => expect(judged(losses)).toEqual([['fault', step]]));

test.each([
  ['is flat and noisy', indices(400).map(noise)],
  ['wanders near zero', [2.3, 0.5, 0.1, 0.01, 0.01, 0.01, 0.05, 0.06, 0.05]],
  ['spikes and recovers', [4, 3, 2.5, 40, 9, 2.6, 2.4, 2.3]],
  ['is NaN once', [4, 3, NaN, 2.5]],
  ['is negative', [-1, -5, -9, -4, -3, -3]],
  ['is large and falls', [9000, 4000, 900, 500, 450]],
  ['has one entry', [500]],
])('a loss that %s is sound', (_, losses) => expect(judged(losses)).toEqual([]));

test('a high loss that falls a little fails only a language model, and only a whole log shows it', () => {
  const losses = [191, 170, 150, 130, 120];
  expect(judged(losses)).toEqual([['note', 5]]);
  expect(judged(losses, { vocabulary: 128 })).toEqual([['fault', 5]]);
  expect(judged([104, 105, 104, 105], { source: '' })).toEqual([]);
});

test('an evaluation loss that climbs alone is a note', () => {
  const others = [{ metric: 'loss', points: [[5, 1]] }];
  expect(judged([1, 0.5, 0.5, 0.9, 1.2, 1.4], { metric: 'evalLoss', others })).toEqual([['note', 20]]);
});
