import { testPlatform } from './sessions';

/** A platform for files in memory. It counts how many times over they are read, and the spills. */
export function countingPlatform(plain = testPlatform()) {
  const counted = { passes: 0, spills: 0, open: 0 };
  const platform = {
    ...plain,
    openFile: (file) => ({
      ...plain.openFile(file),
      async *stream(offset, length) {
        for await (const chunk of plain.openFile(file).stream(offset, length)) {
          counted.passes += chunk.length / file.content.length;
          yield chunk;
        }
      },
    }),
    openSpill: async () => {
      const spill = await plain.openSpill();
      counted.spills++;
      counted.open++;
      return { ...spill, close: () => spill.close().then(() => counted.open--) };
    },
  };
  return { platform, counted };
}
