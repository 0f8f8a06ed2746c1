import { afterEach, expect, test, vi } from 'vitest';
import { probe } from './probe';
import { HttpRanges } from './ranges';

afterEach(() => void vi.useRealTimers().unstubAllGlobals());

/** Each answer has 1 kB, and then either nothing more or a byte now and then. */
test.each([Infinity, 5000])(
  'a server that stalls, with %d ms between bytes, fails within about a minute',
  async (pause) => {
    vi.useFakeTimers().stubGlobal('fetch', async (_, { signal }) => {
      const body = new ReadableStream({
        start(controller) {
          controller.enqueue(new Uint8Array(1000));
          const timer = pause < Infinity && setInterval(() => controller.enqueue(new Uint8Array(1)), pause);
          signal.addEventListener('abort', () => (clearInterval(timer), controller.error(signal.reason)));
        },
      });
      return new Response(body, { status: 206 });
    });
    const ranges = new HttpRanges('model', { url: `http://host-${pause}.invalid/model`, size: 2 ** 30 });
    const outcome = vi.fn();
    ranges.fill(new Uint8Array(2 ** 22), 0).catch(({ message }) => outcome(message));
    await vi.advanceTimersByTimeAsync(65_000);
    expect(outcome).toHaveBeenCalledWith(expect.stringContaining('stopped sending'));
  },
);

test.each([
  [false, /^the connection failed/],
  [true, /CORS/],
])('CORS is blamed for a first request that fails only in a browser (%s)', async (isBrowser, why) => {
  vi.useFakeTimers().stubGlobal('fetch', () => Promise.reject(new TypeError('fetch failed')));
  if (isBrowser) vi.stubGlobal('location', {});
  const answer = probe('model', 'http://host.invalid/model');
  await vi.advanceTimersByTimeAsync(1000);
  expect(await answer).toEqual({ why: expect.stringMatching(why) });
});
