import { createHasher } from '#sha256';
import { encodeText } from '../../core/io/bytes';
import type { OutputFile } from '../../core/model/output';

const SUMS = 'SHA256SUMS';
const DIGEST_LENGTH = 64;

/** Adds the list that `sha256sum --check` reads. Each file is hashed as it is written. */
export function withChecksums(files: OutputFile[]): OutputFile[] {
  const digests = files.map(() => '0'.repeat(DIGEST_LENGTH));
  const list = (): Uint8Array => encodeText(files.map(({ name }, at) => `${digests[at]}  ${name}\n`).join(''));
  const hashed = files.map((file, at) => ({
    ...file,
    async *bytes() {
      const hasher = await createHasher();
      for await (const chunk of file.bytes()) {
        hasher.update(chunk);
        yield chunk;
      }
      digests[at] = hasher.digest();
    },
  }));
  return [
    ...hashed,
    {
      name: SUMS,
      size: list().length,
      async *bytes() {
        yield list();
      },
    },
  ];
}
