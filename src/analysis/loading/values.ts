// The faults of loading that take the values to see.
import type { Metadata } from '../../core/model/metadata';
import type { Tensor } from '../../core/model/tensor';
import { readAdapter } from '../../models/lora/adapter';
import { haveAlikeMoments, likenessKey, toFinding, type Finding } from '../findings/findings';
import type { Stats } from '../statistics/summary';
import { REPAIR } from './model';

/** Rounding to another type moves a standard deviation by far less. */
const ROUNDING_SLACK = 0.01;

export interface Measured {
  tensor: Tensor;
  /** Absent until all its values have been read. */
  stats?: Stats;
  isQuantized: boolean;
}

/** `areSame` is the result of comparing the two, where their statistics were alike enough to ask. */
export function untiedHead(head: Measured, source: Measured, areSame: boolean | undefined): Finding[] {
  const [a, b] = [head.stats, source.stats];
  if (!a || !b || head.tensor.tiedTo !== undefined || source.tensor.tiedTo !== undefined) return [];
  const isRounded = head.tensor.dtype !== source.tensor.dtype || head.tensor.storedType !== source.tensor.storedType;
  if (head.isQuantized || source.isQuantized) return [];
  const differs = isRounded
    ? Math.abs((a.std ?? 0) - (b.std ?? 0)) > ROUNDING_SLACK * (b.std ?? 0)
    : likenessKey(head.tensor, a) !== likenessKey(source.tensor, b) || !haveAlikeMoments(a, b) || areSame === false;
  const what = `has other values than "${source.tensor.name}", but config.json ties the two. A loader that obeys it drops one of them`;
  return differs ? [toFinding(head.tensor.name, { kind: 'untied-head', severity: 'fault', what, fix: REPAIR })] : [];
}

export function adapterMismatches(config: Metadata, tensors: Tensor[]): Finding[] {
  const { mismatches } = readAdapter(config, tensors);
  return mismatches.map(({ tensor, ...mismatch }) => toFinding(tensor, { ...mismatch, severity: 'fault' }));
}

/** `statsOf` gives nothing for a tensor that has not been read. */
export function deadAdapter(
  config: Metadata,
  tensors: Tensor[],
  statsOf: (tensor: Tensor) => Stats | undefined,
): Finding[] {
  const { updates, replacements } = readAdapter(config, tensors);
  const dead = (why: string): Finding[] => [
    {
      kind: 'dead-adapter',
      severity: 'fault',
      tensor: updates.at(0)?.b.name ?? '',
      message: `The adapter changes nothing: ${why}.`,
    },
  ];
  if (tensors.length === 0) return dead('it has no tensors. It may have been saved before the weights were gathered');
  if (updates.length === 0 || replacements.size > 0 || updates.some(({ magnitude }) => magnitude)) return [];
  const isZero = (tensor: Tensor): boolean => {
    const stats = statsOf(tensor);
    return stats !== undefined && stats.zeros === stats.count;
  };
  if (updates.every(({ a, b }) => isZero(a) || isZero(b)))
    return dead('one factor of every update is all zeros, as it is before training');
  const hasOtherAlphas = Object.keys(config.alpha_pattern ?? {}).length > 0;
  return config.lora_alpha === 0 && !hasOtherAlphas ? dead('its lora_alpha is 0') : [];
}
