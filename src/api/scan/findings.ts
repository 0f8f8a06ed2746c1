import { FINDING_KINDS, type Finding } from '../../analysis/findings/findings';
import { compareNames } from '../../core/text/natural-order';
import { findingsOfEntry, passedOverIn, type Entry } from '../open/entry';
import type { Inspection } from '../open/inspection';

export type RankedFinding = Finding & { id: number };

/** Ranked by kind, and then in the order of the layers. */
function ranked(entries: Entry[], pick: (entry: Entry) => Finding[]): RankedFinding[] {
  return entries
    .flatMap((entry) => pick(entry).map((finding) => ({ ...finding, id: entry.id })))
    .sort((a, b) => FINDING_KINDS.indexOf(a.kind) - FINDING_KINDS.indexOf(b.kind) || compareNames(a.tensor, b.tensor));
}

export function rankedFindings({ weights }: Inspection): RankedFinding[] {
  return ranked(weights, findingsOfEntry);
}

export function rankedPassedOver({ weights }: Inspection): RankedFinding[] {
  return ranked(weights, passedOverIn);
}
