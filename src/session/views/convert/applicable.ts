// The changes that can do something to a source. The dialog leaves out the others.
import { REPAIR } from '../../../analysis/loading/model';
import type { ConversionSource } from '../../../api/convert/outputs';
import { loadingFindings } from '../../../api/scan/loading';
import { isUntidy } from '../../../convert/rename';
import { kindOf } from '../../../core/model/dtype';
import { isTensorFlowName } from '../../../models/names/tensorflow';
import { isOptimizerState } from '../../../models/roles';

export type Applicable = Record<
  'dropOptimizer' | 'repair' | 'fill' | 'merge' | 'portToPytorch' | 'tidyNames' | 'floats' | 'permute' | 'hasConfig',
  boolean
>;

export function applicableTo({ checkpoint, adapter }: ConversionSource): Applicable {
  const tensors = checkpoint?.all.map(({ tensor }) => tensor) ?? [];
  const findings = checkpoint ? loadingFindings(checkpoint) : [];
  const hasWeights = tensors.some(({ name, shape }) => shape.length > 1 && /(^|\.)weight$/.test(name));
  return {
    dropOptimizer: tensors.some(isOptimizerState),
    repair: findings.some(({ fix }) => fix === REPAIR),
    fill: findings.some(({ kind }) => kind === 'missing-tensor'),
    merge: hasWeights || adapter !== undefined || checkpoint?.folder.adapterConfig !== undefined,
    portToPytorch: tensors.some(({ name, displayName = name, variableName = '' }) =>
      [displayName, variableName].some(isTensorFlowName),
    ),
    tidyNames: tensors.some(isUntidy),
    floats: tensors.some(({ dtype }) => kindOf(dtype) === 'float'),
    permute: tensors.some(({ shape }) => shape.length > 1),
    hasConfig: checkpoint?.folder.config !== undefined,
  };
}
