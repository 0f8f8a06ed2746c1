// Holds files against a SHA256SUMS, as sha256sum and BSD's sha256 write it.
import { readTextFile } from '../../codecs/text/text-file';
import type { ByteSource } from '../../core/io/byte-source';
import type { Job } from '../../core/io/job';
import { baseName, folderOf, resolvePath } from '../../core/io/paths';
import { error, fail, toProblem, warning } from '../../core/model/problem';
import { counted, listed } from '../../core/text/humanize';
import { withFiles, type FileOrigin } from '../open/origin';
import { verifyDigests, type ExpectedDigest } from './file-digests';
import { emptyPart, type Part } from './part';

const GNU_LINE = /^\\?(?<sha256>[\da-f]{64})[ \t]+\*?(?<name>.+)$/i;
const BSD_LINE = /^\\?SHA2?-?256 ?\((?<name>.+)\) ?= (?<sha256>[\da-f]{64})$/i;

interface Sum {
  name: string;
  sha256: string;
}

export function parseSums(text: string, subject: string): Sum[] {
  const sums = text.split(/\r\n|[\r\n]/).flatMap((raw, at): Sum[] => {
    const line = raw.trim();
    if (line === '' || line.startsWith('#')) return [];
    const { name, sha256 } =
      (GNU_LINE.exec(line) ?? BSD_LINE.exec(line))?.groups ??
      fail('corrupt', `Line ${at + 1} of ${subject} is not a SHA-256 and a file's name, as sha256sum writes them.`);
    const unescaped = line.startsWith('\\') ? name.replace(/\\([\\n])/g, (_, c) => (c === 'n' ? '\n' : '\\')) : name;
    return [{ name: unescaped, sha256: sha256.toLowerCase() }];
  });
  return sums.length > 0 ? sums : fail('corrupt', `${subject} is empty: it lists no file.`);
}

/** For a list that lies among the files. It may list more than was downloaded, so an absent file is only mentioned. */
export async function checkSumsAmong(origin: FileOrigin, file: ByteSource, quick: boolean, job: Job): Promise<Part> {
  const part = emptyPart(file.path, 'file', 'read');
  if (quick) return { ...part, checks: [{ name: 'against', done: false, reason: `${file.path} was not checked.` }] };
  try {
    const sums = parseSums(await withFiles([origin], () => readTextFile(file)), file.path);
    const { present, absent } = located(origin, sums, file.path, (name) => resolvePath(file.path, name));
    const reason = `${file.path} also lists ${listed(absent, 3)}, which ${absent.length > 1 ? 'are' : 'is'} not here.`;
    return {
      ...part,
      contents: counted(present.length, 'file'),
      problems: await verifyDigests(origin, present, job),
      checks: [absent.length > 0 ? { name: 'against', done: false, reason } : { name: 'against', done: true }],
    };
  } catch (thrown) {
    return { ...part, problems: [toProblem(thrown, file.path)] };
  }
}

/** For a list that the user named. `needed` are the paths that it should vouch for. */
export async function checkAgainstSums(
  origin: FileOrigin,
  needed: string[],
  sums: Sum[],
  name: string,
  job: Job,
): Promise<Part> {
  const { present, absent } = located(origin, sums, baseName(name), likeliestPaths(origin, sums));
  const covered = new Set(present.map(({ path }) => path));
  const unlisted = [...new Set(needed.map((path) => origin.fileSet.holderOf(path)))].filter((one) => !covered.has(one));
  const missing = absent
    .filter((path) => origin.isInNamedFolder(path))
    .map((file) => error('missing-file', `${file} is missing, and ${name} lists it.`, { file }));
  const report = unlisted.length === needed.length ? error : warning;
  const message = `${name} does not list ${listed(unlisted, 3)}, so it cannot vouch for ${unlisted.length > 1 ? 'them' : 'it'}.`;
  return {
    ...emptyPart(baseName(name), 'file', 'read'),
    contents: counted(present.length, 'file'),
    problems: [
      ...(await verifyDigests(origin, present, job)),
      ...missing,
      ...(unlisted.length > 0 ? [report('index-mismatch', message)] : []),
    ],
    checks: [{ name: 'against', done: unlisted.length === 0 }],
  };
}

function located(
  { fileSet }: FileOrigin,
  sums: Sum[],
  source: string,
  pathOf: (name: string) => string | undefined,
): { present: ExpectedDigest[]; absent: string[] } {
  const all = sums.flatMap(({ name, sha256 }) => {
    const path = pathOf(name);
    return path === undefined ? [] : { path, sha256, source };
  });
  return {
    present: all.filter(({ path }) => fileSet.given(path)),
    absent: all.flatMap(({ path }) => (fileSet.given(path) ? [] : path)),
  };
}

/**
 * The list was made in some folder: the one that was opened, or one above it. Its names then begin with the end of that
 * folder's own path. The longest such beginning that any name has is the one to strip.
 */
function likeliestPaths({ refs }: FileOrigin, sums: Sum[]): (name: string) => string | undefined {
  const plain = (name: string): string => name.replace(/^(\.\/|\/)+/, '');
  const above = (refs.at(0)?.folder ?? '').split('/').filter(Boolean);
  const prefixes = above.map((_, at) => `${above.slice(at).join('/')}/`);
  const prefix = prefixes.find((one) => sums.some(({ name }) => plain(name).startsWith(one)));
  if (prefix) return (name) => (plain(name).startsWith(prefix) ? plain(name).slice(prefix.length) : undefined);
  // A copy may have another folder's name. If the list has only one folder, that is the one.
  const folders = new Set(sums.map(({ name }) => folderOf(plain(name))));
  const isMoved = folders.size === 1 && !refs.some(({ path }) => folders.has(folderOf(path)));
  return isMoved ? baseName : plain;
}
