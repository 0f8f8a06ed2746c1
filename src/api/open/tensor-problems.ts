import { boxText, volume, type Box } from '../../core/model/box';
import { entryOf, sumOf } from '../../core/collections';
import { limit } from '../../core/model/limits';
import { quotedList, counted, grouped, listed } from '../../core/text/humanize';
import { error, warning, type Problem } from '../../core/model/problem';
import { isWhole, type Entry } from './entry';
import { storedBytes } from '../../core/model/tensor';

/** The `general` problems and those of the tensors. A fault that strikes many tensors is told once, with their names. */
export function tensorProblems(entries: readonly Entry[], general: Problem[]): Problem[] {
  const faults = new Map(general.map((problem) => [problem.message, { problem, names: new Set<string>() }]));
  for (const { tensor } of entries) {
    for (const { fault } of tensor.slices) {
      if (fault)
        entryOf(faults, fault.message, () => ({ problem: fault, names: new Set<string>() })).names.add(tensor.name);
    }
  }
  const told = [...faults.values()].map(({ problem, names }): Problem => {
    const [first] = names;
    if (names.size === 0) return problem;
    const quoted = quotedList(names);
    return {
      ...problem,
      tensor: first,
      message: `${problem.message} This affects ${names.size > 1 ? 'tensors' : 'tensor'} ${quoted}.`,
    };
  });
  return [...told, ...entries.filter((entry) => entry.tensor.oversized || !isWhole(entry)).flatMap(shapeProblems)];
}

function shapeProblems(entry: Entry): Problem[] {
  const { tensor, coverage } = entry;
  const { name, shape, slices } = tensor;
  const problems: Problem[] = [];
  const values = (boxes: Box[]): string =>
    `${grouped(sumOf(boxes, ({ size }) => volume(size)))} of its ${counted(volume(shape), 'value')}`;
  const places = (boxes: Box[]): string =>
    listed(
      boxes.map((box) => boxText(box, shape)),
      4,
    );
  const files = (): string => listed([...new Set(slices.map(({ file }) => file))], 4) || 'the checkpoint';
  if (coverage.gaps.length > 0) {
    const message = `Tensor "${name}" lacks ${values(coverage.gaps)}: no slice in ${files()} covers ${places(coverage.gaps)}.`;
    problems.push(error('gap', message, { tensor: name }));
  }
  if (coverage.overlaps.length > 0) {
    const message = `Tensor "${name}" has slices in ${files()} that overlap at ${places(coverage.overlaps)}, so ${values(coverage.overlaps)} are stored twice and may disagree.`;
    problems.push(error('overlap', message, { tensor: name }));
  }
  if (tensor.oversized) {
    const message = `Tensor "${name}" stands for ${counted(volume(shape), 'value')} but stores only ${counted(storedBytes(tensor), 'byte')}, or shares them with others, which takes the checkpoint past the limit for a scan of ${grouped(limit('unstoredValues'))} values that are not stored. Its values can still be browsed.`;
    problems.push(warning('limit', message, { tensor: name }));
  }
  return problems;
}
