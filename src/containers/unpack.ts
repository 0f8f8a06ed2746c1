// An archive as the files that it would unpack to. Nothing is written, and a stored member is read in place.
import { startCrc } from '../codecs/checksum';
import { sumOf } from '../core/collections';
import { readUpTo, subSource, type ByteSource } from '../core/io/byte-source';
import type { Job } from '../core/io/job';
import { baseName, resolvePath } from '../core/io/paths';
import { checkLimit } from '../core/model/limits';
import { error, ProblemError, toProblem, warning, type Problem } from '../core/model/problem';
import { listed } from '../core/text/humanize';
import { Deflated, type DeflateStream } from './deflated';
import { isGzip, isTar, wrappingOf } from './probe';
import { readTar } from './tar';
import { deferredCrc } from './zip/checksums';
import { readZip, type ZipMember } from './zip/read';

const HEAD_BYTES = 512;
/** So much of a zip's stored members is read through on opening, for their checksums. The scan checks the rest. */
const MAX_CHECKED_BYTES = 2 ** 28;
const MAX_LINK_HOPS = 8;

export interface Unpacked {
  files: ByteSource[];
  problems: Problem[];
}

export interface Unpacking {
  job: Job;
  /** Counts inflated bytes, and throws when there are too many. */
  onInflated(bytes: number): void;
  isTaken(path: string): boolean;
}

/**
 * The files of a tar or zip lie under its path. That of a lone gzip or zlib lies beside it, as gunzip would leave it.
 * Undefined for a file that only begins as zlib does.
 */
export async function unpack(archive: ByteSource, unpacking: Unpacking): Promise<Unpacked | undefined> {
  const { path } = archive;
  const head = await readUpTo(archive, 0, HEAD_BYTES);
  if (isTar(head) && !isGzip(head)) return untar(archive, unpacking.job);
  const wrapping = wrappingOf(head);
  if (!wrapping) return unzip(archive, unpacking);

  const stream = new Deflated(archive.size).stream(archive, wrapping);
  if (wrapping === 'zlib' && !(await beginsAsZlib(stream))) return undefined;
  unpacking.job.expect(archive.size);
  const source = await stream.readThrough(unpacking.job, ({ length }) => unpacking.onInflated(length));
  const beside = path.replace(/(?<=[^/])\.(gz|z|zlib)$/i, '');
  const inner = isTar(await readUpTo(source, 0, HEAD_BYTES))
    ? await untar(source, unpacking.job)
    : {
        files: [{ ...source, path: unpacking.isTaken(beside) ? `${path}/${baseName(beside)}` : beside }],
        problems: [],
      };
  const message = `${path} is cut short, so its end is missing and its checksum cannot be checked. Copy or download it again.`;
  const others = inner.problems.filter(({ code }) => code !== 'truncated');
  return stream.ended === 'cut'
    ? { ...inner, problems: [error('truncated', message, { file: path }), ...others] }
    : inner;
}

async function beginsAsZlib(stream: DeflateStream): Promise<boolean> {
  let length = 0;
  for await (const chunk of stream.chunks(0, HEAD_BYTES)) length += chunk.length;
  return stream.ended === 'whole' || (length === HEAD_BYTES && typeof stream.ended !== 'object');
}

/** Undefined for a name that climbs out. A leading slash is dropped, as tar and unzip do. */
function inside(name: string): string | undefined {
  return resolvePath('', name.replace(/^([a-z]:)?[/\\]+/i, '')) || undefined;
}

function leftOut(file: string, names: string[], why: string): Problem[] {
  return names.length > 0
    ? [warning('unsupported', `Left out of ${file}, ${why}: ${listed(names, 4)}.`, { file })]
    : [];
}

async function untar(source: ByteSource, job: Job): Promise<Unpacked> {
  const { path, checksum } = source;
  const { members, problem } = await readTar(source, job);
  // Of two members with one name, the later replaces the earlier.
  const byName = new Map(members.map((member) => [inside(member.name), member]));
  byName.delete(undefined);
  const files: ByteSource[] = [];
  const [sparse, dangling]: string[][] = [[], []];
  for (const [name = '', first] of byName) {
    let member: typeof first | undefined = first;
    for (let hops = 0; member?.kind.endsWith('link') && hops < MAX_LINK_HOPS; hops++) {
      const target: string | undefined =
        member.kind === 'hard link' ? inside(member.target) : resolvePath(inside(member.name) ?? '', member.target);
      member = byName.get(target);
    }
    if (member?.kind === 'file') files.push({ ...subSource(source, member), path: `${path}/${name}`, checksum });
    else (member?.kind === 'sparse' ? sparse : dangling).push(name);
  }
  return {
    files,
    problems: [
      ...(problem ? [problem] : []),
      ...escaping(path, members),
      ...leftOut(path, sparse, 'as sparse files are only read once unpacked'),
      ...leftOut(path, dangling, 'as links that lead to no file in it'),
    ],
  };
}

function escaping(path: string, members: { name: string }[]): Problem[] {
  const names = members.flatMap(({ name }) => (inside(name) === undefined ? name : []));
  return leftOut(path, names, 'as their names lead outside it');
}

async function unzip(archive: ByteSource, unpacking: Unpacking): Promise<Unpacked> {
  const { path } = archive;
  const members = (await readZip(archive)).members.filter(({ name }) => !/[/\\]$/.test(name));
  checkLimit('archiveMembers', members.length, path);
  let total = 0;
  const smallestFirst = members.filter(({ compressed }) => !compressed).sort((a, b) => a.size - b.size);
  const deferred = new Set(smallestFirst.filter(({ size }) => (total += size) > MAX_CHECKED_BYTES));
  const isRead = (member: ZipMember): boolean => !deferred.has(member);
  unpacking.job.expect(sumOf(members.filter(isRead), ({ storedSize }) => storedSize));

  const deflated = new Deflated(archive.size);
  const contentsOf = async (member: ZipMember): Promise<ByteSource> => {
    const { range, checksum } = await member.open();
    let source = subSource(archive, range);
    if (!isRead(member)) return { ...source, checksum: deferredCrc(path, [member]) };
    const crc = await startCrc('crc32');
    if (member.compressed) {
      source = await deflated.stream(source, 'raw').readThrough(unpacking.job, (chunk) => {
        unpacking.onInflated(chunk.length);
        crc.update(chunk);
      });
    } else {
      for await (const chunk of source.stream(0, source.size)) {
        crc.update(chunk);
        await unpacking.job.step(chunk.length);
      }
    }
    if (!checksum.matches(crc.finish())) throw new ProblemError(checksum.mismatch());
    return source;
  };

  const files = new Map<string, ByteSource>();
  const problems = escaping(path, members);
  for (const member of members) {
    const name = inside(member.name);
    if (name === undefined) continue;
    files.delete(name);
    try {
      files.set(name, { ...(await contentsOf(member)), path: `${path}/${name}` });
    } catch (thrown) {
      const problem = toProblem(thrown, path);
      if (problem.code === 'limit') throw thrown;
      problems.push({ ...problem, message: `${name} is left out. ${problem.message}` });
    }
  }
  return { files: [...files.values()], problems };
}
