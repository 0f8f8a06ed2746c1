// Whether a model will load, from its names and shapes alone.
import type { Check } from '../../core/model/check';

import type { Finding } from '../findings/findings';
import { againstArchitecture } from './against-architecture';
import { configFindings } from './against-config';
import { missingAmongLayers } from './among-layers';
import type { ListedModel } from './model';
import { unwrappedNames, wrapperFindings } from './wrappers';

export interface Loading {
  findings: Finding[];
  /** Absent for an adapter. */
  check?: Check;
  /** The name that the loader expects, for each tensor that a wrapper hides from it. */
  unwrapped: Map<string, string>;
}

export function willItLoad(model: ListedModel): Loading {
  const { architecture, config, isAdapter, isComplete } = model;
  const unwrapped = unwrappedNames(model);
  const originals = new Map(Array.from(unwrapped, ([stored, plain]) => [plain, stored]));
  const tensors =
    unwrapped.size === 0
      ? model.tensors
      : model.tensors.map((one) => ({ ...one, name: unwrapped.get(one.name) ?? one.name }));
  const findings = wrapperFindings(model, unwrapped);
  // An adapter may be for some layers alone.
  if (isAdapter) return { findings, unwrapped };

  const described = architecture?.depth === 'none' ? undefined : architecture;
  const judged = described && againstArchitecture({ ...model, tensors }, described, originals);
  const own = judged?.findings ?? [];
  const check = architectureCheck(architecture, judged?.skipped);
  if (described?.depth === 'full') return { findings: [...findings, ...own], unwrapped, check };

  const reported = new Set(own.map(({ tensor }) => tensor));
  const missing = isComplete ? missingAmongLayers(tensors).filter(({ tensor }) => !reported.has(tensor)) : [];
  const whole = model.tensors.filter(({ quantized }) => quantized !== 'part');
  const mismatches = configFindings(whole, config ?? {}, isComplete);
  return { findings: [...findings, ...own, ...missing, ...mismatches], unwrapped, check };
}

function architectureCheck(architecture: ListedModel['architecture'], skipped: string | undefined): Check {
  const check = (done: boolean, reason: string): Check => ({ name: 'architecture', done, reason });
  if (!architecture) return check(false, 'There is no config, so the layers were only compared with each other.');
  if (architecture.depth === 'none') return check(false, architecture.reason);
  const { title, depth, doubt } = architecture;
  const omission = skipped ?? doubt;
  if (omission) return check(false, omission);
  return depth === 'full'
    ? check(true, `Every name and shape was checked against the ${title} architecture.`)
    : check(true, `Only the names that ${title} always needs were checked, and not all shapes.`);
}
