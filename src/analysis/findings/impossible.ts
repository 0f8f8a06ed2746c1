// Values that a tensor's role forbids: what is made of squares is never negative, and its root is taken.
import { pathOf } from '../../models/roles';
import type { Stats } from '../statistics/summary';
import type { TensorInfo } from './exemptions';
import { hasRules, toFinding, type Finding } from './findings';

const VARIANCE = /(running|moving)_var(iance)?$|(^|[./])batch_stats[./].*[./]var$/;
const SECOND_MOMENT = [
  /(^|[./])((max_)?exp_avg_sq(_row|_col)?|square_avg|acc_delta)$/,
  /\/(Adam_1|adam_v|RMSProp|Adagrad)$/,
  /(\/\.OPTIMIZER_SLOT|^training(_\d+)?\/\w+)\/(.*\/)?(v|vhat|rms)$/,
  /(^|[./])opt_state[./](\d+[./]|inner_state[./])*nu[./]/,
];
/** A variance that is worked out as E[x²] - E[x]² can round to just below zero, which a norm's epsilon absorbs. */
const LEAST_VARIANCE = -1e-6;

export function impossibleFindings(tensor: TensorInfo, { min }: Stats): Finding[] {
  if (typeof min !== 'number' || min >= 0 || !hasRules(tensor)) return [];
  const path = pathOf(tensor);
  // Nearly every tensor with a negative value is one of these.
  if (path.endsWith('.weight') && !path.includes('opt_state')) return [];
  const isVariance = VARIANCE.test(path);
  if (isVariance ? min >= LEAST_VARIANCE : !SECOND_MOMENT.some((pattern) => pattern.test(path))) return [];
  return [
    toFinding(tensor.name, {
      kind: 'impossible-value',
      severity: 'fault',
      what: `goes down to ${Number(min.toPrecision(6))}, but ${isVariance ? 'a variance' : 'a second moment'} cannot be negative. Its square root is NaN`,
      cells: { outside: [isVariance ? LEAST_VARIANCE : 0, Number.MAX_VALUE] },
    }),
  ];
}
