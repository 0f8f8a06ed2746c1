// A long run's steps are all laid out alike. A few are read, and the others are listed by their names until they are wanted.
import { groupBy } from '../../core/collections';
import type { ByteSource } from '../../core/io/byte-source';
import { ProblemError, fail } from '../../core/model/problem';
import { numberedAmong } from '../../models/steps';
import type { Discovery, Detected } from './discovery';

/** Fewer steps than this are all read, which takes no time to speak of. */
const MIN_ALIKE = 12;

/** Steps with the same files. Each is a list of those, in one order. */
export interface AlikeSteps {
  /** The first and the last. */
  read: ByteSource[][];
  deferred: ByteSource[][];
}

export function alikeStepsAmong(sources: ByteSource[]): AlikeSteps[] {
  if (sources.length < MIN_ALIKE) return [];
  const files = numberedAmong(sources.map(({ path }) => path)).flatMap((place, at) =>
    place ? { ...place, source: sources[at] } : [],
  );
  files.sort((a, b) => a.step - b.step || (a.track < b.track ? -1 : 1));
  const steps = groupBy(files, ({ run, step }) => `${step} ${run}`).values();
  return [...groupBy(steps, (own) => JSON.stringify(own.map(({ track }) => track))).values()]
    .filter(({ length }) => length >= MIN_ALIKE)
    .map((alike) => alike.map((own) => own.map(({ source }) => source)))
    .map((alike) => ({ read: [alike[0], alike[alike.length - 1]], deferred: alike.slice(1, -1) }));
}

/**
 * The deferred steps' checkpoints, after the pattern of those that were read. Undefined if those are no sure guide.
 * `search` looks at some files in earnest.
 */
export function deferredAmong(
  { read, deferred }: AlikeSteps,
  discovery: Discovery,
  search: (sources: ByteSource[]) => Promise<Discovery>,
): Detected[] | undefined {
  const [first, last] = read.map((step) =>
    discovery.found.filter(({ roots }) => roots.some((root) => step.includes(root))),
  );
  const outline = (found: Detected[]): string => String(found.map(({ format, roots }) => [format.id, roots.length]));
  const isPlain = ({ name, roots, components }: Detected): boolean =>
    !components && roots.every((root) => read[1].includes(root)) && roots[0].path.startsWith(name);
  const hidesCurrent = last.some(({ current }) => current === false) && !discovery.found.some(({ current }) => current);
  if (last.length === 0 || outline(first) !== outline(last) || !last.every(isPlain) || hidesCurrent) return undefined;
  return deferred.flatMap((step) =>
    last.map((pattern): Detected => {
      const own = (source: ByteSource): ByteSource => step[read[1].indexOf(source)] ?? source;
      const [{ path }] = pattern.roots.map(own);
      const name = path.slice(0, path.length - (pattern.roots[0].path.length - pattern.name.length));
      const { format } = pattern;
      const open: Detected['open'] = async () => {
        const { found, diagnoses, problems } = await search(step);
        for (const [file, diagnosis] of diagnoses) discovery.diagnoses.set(file, diagnosis);
        const actual = found.find((one) => one.name === name && one.format === format);
        if (actual) return actual.open();
        const cause = problems.at(0) ?? diagnoses.get(path)?.problem;
        if (cause) throw new ProblemError(cause);
        return fail(
          'not-a-checkpoint',
          `${path} is not ${format.name}, as the other steps are. Open it alone to see why.`,
          { file: path },
        );
      };
      return {
        ...pattern,
        current: false,
        saveOrder: undefined,
        name,
        roots: pattern.roots.map(own),
        parts: pattern.parts.map(own),
        open,
      };
    }),
  );
}
