import { readUpTo, type ByteSource } from '../core/byte-source';
import type { FileSet } from '../core/file-set';
import type { Job } from '../core/job';
import { compareNames } from '../core/paths';
import { toProblem, type Problem } from '../core/problem';
import type { Candidate, Format, Probe } from '../formats/format';
import { FORMATS } from '../formats/registry';

const PROBE_BYTES = 4096;
/** In a folder this large, files that are plainly data are not probed: a read for each would take minutes. */
const MANY_FILES = 200;
const MEDIA = /\.(jpe?g|png|gif|webp|bmp|tiff?|wav|flac|mp[34]|ogg|txt|csv|xml|py|pyc|md)$/i;

export interface Found extends Candidate {
  format: Format;
}

export interface Discovery {
  /** In natural order. */
  found: Found[];
  /** Files that belong to no checkpoint. */
  strays: Probe[];
  problems: Problem[];
}

/** Works out which checkpoints the files make up, by their content. */
export async function discover(files: FileSet, job: Job): Promise<Discovery> {
  const problems: Problem[] = [];
  const probes = new Map<ByteSource, Probe>();
  job.expect(files.all.length);
  for (const source of files.all) {
    try {
      probes.set(source, await probe(source, files.all.length > MANY_FILES && MEDIA.test(source.path)));
    } catch (thrown) {
      problems.push(toProblem(thrown, source.path));
    }
    await job.step(1);
  }

  const found: Found[] = [];
  const taken = new Set<ByteSource>();
  const parts = new Set<ByteSource>();
  for (const format of FORMATS) {
    const matches = [...probes].filter(([source, ends]) => !taken.has(source) && format.matches(ends));
    if (matches.length === 0) continue;
    const reader = await format.reader();
    for (const candidate of await reader.find(
      matches.map(([source]) => source),
      files,
    )) {
      found.push({ ...candidate, format });
      for (const root of candidate.roots) taken.add(root);
      for (const part of candidate.parts) if (!candidate.roots.includes(part)) parts.add(part);
    }
  }
  return {
    // A blob of raw numbers can begin like anything.
    found: found
      .filter(({ roots }) => !roots.every((root) => parts.has(root)))
      .sort((a, b) => compareNames(a.name, b.name)),
    strays: [...probes].filter(([source]) => !taken.has(source) && !parts.has(source)).map(([, ends]) => ends),
    problems,
  };
}

async function probe(source: ByteSource, unread: boolean): Promise<Probe> {
  const { path, size } = source;
  const head = await readUpTo(source, 0, unread ? 0 : PROBE_BYTES);
  const tail = unread || size <= PROBE_BYTES ? head : await readUpTo(source, size - PROBE_BYTES, PROBE_BYTES);
  return { path, size, head, tail };
}
