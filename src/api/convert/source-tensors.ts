import type { Weight } from '../../convert/weight';
import type { Entry } from '../open/entry';
import type { Sources } from '../scheduler/sources';

export function defectOf({ tensor, coverage }: Entry): string | undefined {
  if (tensor.dtype === 'opaque') return `${tensor.storedType} values are not decoded`;
  if (coverage.gaps.length > 0) return 'no slice holds some of the values, and gaps are never filled in';
  if (coverage.overlaps.length > 0) return 'slices overlap, and may disagree';
  if (tensor.oversized) return 'the shape claims far more values than are stored';
  const fault = tensor.slices.find((slice) => slice.fault)?.fault;
  if (!fault) return undefined;
  const file = fault.file ?? 'the source';
  if (fault.code === 'unreachable') return `some values are in ${file}, which could not be reached`;
  return `some values are ${fault.code === 'missing-file' ? 'in the missing file' : 'damaged or cut off in'} ${file}`;
}

export function weightOf(entry: Entry, sources: Sources): Weight {
  const { tensor, summary, scan } = entry;
  return {
    name: tensor.name,
    recipe: sources.recipeOf(entry),
    defect: defectOf(entry),
    summary,
    nulEnded: scan?.nulEnded,
  };
}
