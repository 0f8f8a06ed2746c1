// Whether a model will load, from its names and shapes alone.
import type { Check } from '../../core/model/check';
import { configFindings } from '../findings/config';
import type { Finding } from '../findings/findings';
import { againstArchitecture } from './against-architecture';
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

  const judged =
    architecture && architecture.depth !== 'none'
      ? againstArchitecture({ ...model, tensors }, architecture, originals)
      : undefined;
  const own = judged?.findings ?? [];
  if (architecture?.depth === 'full') {
    return {
      findings: [...findings, ...own],
      unwrapped,
      check: {
        name: 'architecture',
        done: !judged?.skipped,
        reason: judged?.skipped ?? `Every name and shape was checked against the ${architecture.title} architecture.`,
      },
    };
  }
  const told = new Set(own.map(({ tensor }) => tensor));
  const general = [
    ...(isComplete ? missingAmongLayers(tensors).filter(({ tensor }) => !told.has(tensor)) : []),
    ...configFindings(
      model.tensors.filter(({ quantized }) => quantized !== 'part'),
      config ?? {},
      isComplete,
    ),
  ];
  const reason =
    architecture?.depth === 'none'
      ? architecture.reason
      : architecture &&
        (judged?.skipped ??
          architecture.doubt ??
          `Only the names that ${architecture.title} always needs were checked, and not all shapes.`);
  return {
    findings: [...findings, ...own, ...general],
    unwrapped,
    check: {
      name: 'architecture',
      done: architecture?.depth === 'names' && !judged?.skipped && !architecture.doubt,
      reason: reason ?? NO_CONFIG,
    },
  };
}

const NO_CONFIG = 'There is no config, so the layers were only compared with each other.';
