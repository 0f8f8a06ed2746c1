// The findings that take more than one tensor to see. They need only the summaries, so nothing is read.
import { configFindings } from '../../analysis/findings/config';
import { hasRules, type Finding } from '../../analysis/findings/findings';
import { siblingFindings } from '../../analysis/findings/siblings';
import { isWhole, type Entry } from '../open/entry';
import type { Inspection } from '../open/inspection';

const EXPLAINS_SIZE = new Set<Finding['kind']>(['nan', 'inf', 'outlier', 'float16-overflow']);

export function judgeInContext(inspection: Inspection): void {
  const { weights, folder, problems } = inspection;
  const judged = weights.filter(({ partOf, tensor }) => !partOf && hasRules(tensor));
  for (const entry of weights) entry.inContext = undefined;
  const attach = (entries: Entry[], findings: [number, Finding][]): void => {
    for (const [at, finding] of findings) (entries[at].inContext ??= []).push(finding);
  };

  const complete = !problems.some(({ severity }) => severity === 'error');
  for (const [prefix, { config }] of folder.components.size > 0 ? folder.components : [['', folder] as const]) {
    const own = config ? judged.filter(({ tensor }) => tensor.name.startsWith(prefix && `${prefix}/`)) : [];
    attach(
      own,
      configFindings(
        own.map(({ tensor }) => tensor),
        config ?? {},
        complete && !weights.some(({ partOf }) => partOf),
      ),
    );
  }
  if (inspection.isScanned) {
    const isComparable = (entry: Entry): boolean =>
      isWhole(entry) && !entry.findings?.some(({ kind }) => EXPLAINS_SIZE.has(kind));
    attach(
      judged,
      siblingFindings(
        judged.map((entry) => ({
          tensor: entry.tensor,
          stats: isComparable(entry) ? entry.summary?.stats : undefined,
        })),
      ),
    );
  }
  inspection.revision++;
}
