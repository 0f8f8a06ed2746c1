import { indices } from '../../core/collections';
import type { Candidate } from '../../formats/format';
import { isAccessory, isModelName } from '../../models/file-names';

/** Higher is better, and an earlier figure outweighs all later ones. */
function meritsOf({ name, secondary = false, current = false, joins = false }: Candidate): number[] {
  // A finished run's model lies above the folders of its steps.
  const depth = name.split('/').length;
  return [
    Number(current),
    Number(!isAccessory(name)),
    Number(!secondary),
    Number(isModelName(name)),
    Number(joins),
    -depth,
  ];
}

/** Positions in `found`, best first. It is in natural order, so among equals the last is the latest step. */
export function inOpeningOrder(found: readonly Candidate[]): number[] {
  const merits = found.map(meritsOf);
  return indices(found.length).sort((a, b) => merits[b].map((merit, i) => merit - merits[a][i]).find(Boolean) ?? b - a);
}
