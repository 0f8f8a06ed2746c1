import { readUpTo, type ByteSource } from '../../core/io/byte-source';
import { groupBy, sumOf } from '../../core/collections';
import { mapConcurrently } from '../../core/io/concurrently';
import type { FileSet } from '../../core/io/file-set';
import { Job } from '../../core/io/job';
import { copyMarkOf } from '../../core/io/paths';
import { compareNames } from '../../core/text/natural-order';
import { toProblem, type Problem } from '../../core/model/problem';
import type { Candidate, Format, Probe } from '../../formats/format';
import { FORMATS } from '../../formats/registry';
import { passedOver, type Depth } from './large-folders';
import { alikeStepsAmong, deferredAmong } from './deferred-steps';
import { finishedName, diagnose, type Diagnosis } from './diagnosis';
import type { Discovery, Detected } from './discovery';
import { pipelinesAmong } from './pipeline';

const PROBE_BYTES = 4096;
/** Only for such paths is the search for unfinished saves loaded. */
const MAY_BE_UNFINISHED = /_temp|orbax-checkpoint-tmp|_CHECKPOINT_METADATA/;
const NOTHING = new Uint8Array(0);
/** The other kinds are still offered to the readers, which may know better. */
const NEVER_READ = new Set<Diagnosis['kind'] | undefined>(['stand-in', 'unfinished', 'report']);

/** Works out which checkpoints the files make up, by their content. What `before` has read is not read again. */
export async function discover(files: FileSet, job: Job, depth: Depth, before?: Discovery): Promise<Discovery> {
  const unread = passedOver(files.all, depth);
  const runs = alikeStepsAmong(files.all.filter((source) => !unread.has(source)));
  const put = new Set(runs.flatMap(({ deferred }) => deferred.flat()));
  const discovery = await search(
    files.all.filter((source) => !put.has(source)),
    files,
    job,
    unread,
    before,
  );
  const later = (sources: ByteSource[]): Promise<Discovery> => search(sources, files, new Job(), new Set());
  const deferred = runs.map((run) => deferredAmong(run, discovery, later));
  if (deferred.includes(undefined)) return search(files.all, files, job, unread, discovery);
  const found = [...discovery.found, ...deferred.flatMap((all) => all ?? [])];
  return { ...discovery, found: found.sort((a, b) => compareNames(a.name, b.name)) };
}

async function search(
  sources: readonly ByteSource[],
  files: FileSet,
  job: Job,
  unread: Set<ByteSource>,
  before?: Discovery,
): Promise<Discovery> {
  const problems: Problem[] = [];
  const probes = new Map<ByteSource, Probe>();
  const knownOf = (source: ByteSource): Probe | undefined =>
    unread.has(source)
      ? { path: source.path, size: source.size, head: NOTHING, tail: NOTHING }
      : before?.unread.has(source)
        ? undefined
        : before?.probes.get(source);
  job.expect(sumOf(sources, (source) => (knownOf(source) ? 0 : PROBE_BYTES)));
  const outcomes = await mapConcurrently(sources, async (source) => {
    const known = knownOf(source);
    if (known) return known;
    await job.step(PROBE_BYTES);
    return probe(source).catch((thrown: unknown) => toProblem(thrown, source.path));
  });
  for (const [index, outcome] of outcomes.entries()) {
    if ('head' in outcome) {
      probes.set(sources[index], outcome);
      files.cacheHead(sources[index], outcome.head);
    } else problems.push(outcome);
  }

  const diagnoses = await diagnoseAll(probes, files);
  const offered = [...probes].filter(([{ path }]) => !NEVER_READ.has(diagnoses.get(path)?.kind));
  const candidates: Detected[] = [];
  const taken = new Set<ByteSource>();
  const parts = new Set<ByteSource>();
  for (const format of FORMATS) {
    const matches = offered.flatMap(([source, ends]) => (!taken.has(source) && format.matches(ends) ? [source] : []));
    for (const candidate of await candidatesAmong(matches, format, files)) {
      candidates.push({ ...candidate, format });
      if (!candidate.joins) for (const root of candidate.roots) taken.add(root);
      for (const part of candidate.parts) if (!candidate.roots.includes(part)) parts.add(part);
    }
  }
  // A blob of raw numbers can begin like anything.
  const own = candidates.filter(({ roots }) => !roots.every((root) => parts.has(root)));
  const logs = own.filter(({ incidental }) => incidental).length;
  const independent = own.filter(({ incidental }) => !incidental || logs === sources.length);
  const substantial = independent.filter(({ onlyIfAlone }) => !onlyIfAlone);
  const single = substantial.length > 0 ? substantial : independent;
  const found = [...single, ...(await pipelinesAmong(sources, single, files))].sort((a, b) =>
    compareNames(a.name, b.name),
  );
  const roots = new Set(found.flatMap((candidate) => candidate.roots));
  const unrecognized = [...probes]
    .filter(([source]) => !roots.has(source) && !parts.has(source))
    .map(([, ends]) => ends);
  const partialJoins = found.filter(({ showsPartOf }) => showsPartOf);
  return { found, partialJoins, unrecognized, diagnoses, problems, unread, probes };
}

/** A reader is shown one run at a time, so that it cannot mix the files of two. */
async function candidatesAmong(matches: ByteSource[], format: Format, files: FileSet): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for (const [run, own] of groupBy(matches, (source) => files.runOf(source))) {
    for (const candidate of await (await format.reader()).find(own, files.finder(run))) {
      const { name } = candidate;
      candidates.push({ ...candidate, name: copyMarkOf(name) === run ? name : name + run });
    }
  }
  return candidates;
}

/** Finds the diagnoses, and sees to it that a reader which asks for one's name learns what is there. */
async function diagnoseAll(probes: Map<ByteSource, Probe>, files: FileSet): Promise<Map<string, Diagnosis>> {
  const diagnoses = new Map<string, Diagnosis>();
  const all = [...probes.values()];
  const isSuspect = all.some(({ path }) => MAY_BE_UNFINISHED.test(`${files.folder}/${path}`));
  const unfinished = isSuspect ? (await import('./unfinished-saves')).unfinishedSaves(all, files.folder) : undefined;
  for (const [source, ends] of probes) {
    const diagnosis = unfinished?.get(source.path) ?? diagnose(ends);
    if (!diagnosis) continue;
    diagnoses.set(source.path, diagnosis);
    if (diagnosis.kind === 'stand-in') files.setAside(source, diagnosis.problem);
    const finished = finishedName(source.path);
    if (finished !== undefined) {
      files.explainAbsence(finished, { ...diagnosis.problem, code: 'missing-file', file: finished });
    }
  }
  return diagnoses;
}

async function probe(source: ByteSource): Promise<Probe> {
  const { path, size } = source;
  const head = await readUpTo(source, 0, PROBE_BYTES);
  if (size > PROBE_BYTES && FORMATS.some(({ isEvident }) => isEvident?.(head)))
    return { path, size, head, tail: NOTHING };
  const tail = size <= PROBE_BYTES ? head : await readUpTo(source, size - PROBE_BYTES, PROBE_BYTES);
  return { path, size, head, tail };
}
