import type { Difference } from '../../analysis/comparison/difference';
import { counted, grouped } from '../../core/text/humanize';
import type { Comparison } from './comparison';

export function verdictOf({ a, b, pairs, onlyInA, onlyInB, done }: Comparison): { same: boolean; verdict: string } {
  const count = (likeness: Difference['likeness']): number =>
    pairs.filter(({ difference }) => difference?.likeness === likeness).length;
  const [identical, equal, different] = [count('identical'), count('equal'), count('different')];
  const compared = identical + equal + different;
  if (!done)
    return { same: false, verdict: `${grouped(compared)} of ${counted(pairs.length, 'pair')} compared so far.` };
  const parts = Object.entries({
    different,
    'equal in value': equal,
    'bit-identical': identical,
    'not comparable': pairs.length - compared,
    'only in A': onlyInA.length,
    'only in B': onlyInB.length,
  }).filter(([, number]) => number > 0);
  const renamed = pairs.filter((pair) => pair.renamed).length;
  // A missing shard may have held tensors that neither listing shows.
  const damaged = [a, b].some(({ problems }) => problems.some(({ severity }) => severity === 'error'));
  const remarks =
    (renamed > 0 ? ` ${grouped(renamed)} renamed.` : '') + (damaged ? ' Not all of the files could be read.' : '');
  const same = !damaged && pairs.length > 0 && identical + equal === pairs.length + onlyInA.length + onlyInB.length;
  if (parts.length === 0) return { same, verdict: 'There are no tensors to compare.' };
  if (same && pairs.length > 1)
    return {
      same,
      verdict: `All ${grouped(pairs.length)} tensors ${equal > 0 ? 'equal in value, but not all bit for bit' : 'bit-identical'}.${remarks}`,
    };
  const total = counted(pairs.length + onlyInA.length + onlyInB.length, 'tensor');
  return {
    same,
    verdict: `${total}: ${parts.map(([what, number]) => `${grouped(number)} ${what}`).join(', ')}.${remarks}`,
  };
}
