// The SHA-256 of whole files, held against what the Hub, its cache or a SHA256SUMS says.
import { sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { error, toProblem, type Problem } from '../../core/model/problem';
import { withUnchangedFiles, type FileOrigin } from '../open/origin';

export interface ExpectedDigest {
  path: string;
  sha256: string;
  /** Who says so, as the subject of a sentence. */
  source: string;
}

/** Whether the file was hashed, which is only done to compare it with a known digest. */
export function hasCheckedDigest({ digests, fileSet }: FileOrigin, path: string): boolean {
  return digests.has(fileSet.holderOf(path));
}

/** Those that came with the files at these paths. */
export function publishedDigests(origin: FileOrigin, paths: Iterable<string>): ExpectedDigest[] {
  return [...new Set(Array.from(paths, (path) => origin.fileSet.holderOf(path)))].flatMap((path) => {
    const ref = origin.refOf(path);
    if (!ref?.sha256) return [];
    return { path, sha256: ref.sha256, source: origin.platform.isRemote(ref) ? 'the Hub' : "the Hub's cache" };
  });
}

/** Gives a problem for each file that differs, or cannot be read. No file is hashed twice. */
export async function verifyDigests(origin: FileOrigin, expected: ExpectedDigest[], job: Job): Promise<Problem[]> {
  const { digests } = origin;
  job.expect(sumOf(expected, ({ path }) => digests.unreadBytes(path)));
  const problems: Problem[] = [];
  for (const { path, sha256, source } of expected) {
    try {
      const own = { ...origin, confirmUnchanged: () => origin.fileSet.confirmUnchanged([path]) };
      const actual = await withUnchangedFiles([own], () => digests.of(path, job));
      if (actual === sha256) continue;
      const message = `${path} is damaged or was changed: its SHA-256 is ${actual}, but ${source} has ${sha256}. Copy or download it again.`;
      problems.push(error('bad-checksum', message, { file: path }));
    } catch (thrown) {
      problems.push(toProblem(thrown, path));
    }
  }
  return problems;
}
