import { FINDING_KINDS, type Finding } from '../../analysis/findings/findings';
import { compareNames } from '../../core/text/natural-order';
import { findingsOfEntry } from '../open/entry';
import type { Inspection } from '../open/inspection';

/** Ranked by kind, and then in the order of the layers. */
export function rankedFindings({ entries }: Inspection): (Finding & { id: number })[] {
  return entries
    .flatMap((entry) => findingsOfEntry(entry).map((finding) => ({ ...finding, id: entry.id })))
    .sort((a, b) => FINDING_KINDS.indexOf(a.kind) - FINDING_KINDS.indexOf(b.kind) || compareNames(a.tensor, b.tensor));
}
