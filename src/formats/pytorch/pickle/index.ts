import { latin1Text } from '../../../core/io/bytes';
import type { Format, Probe } from '../../format';

const NAME = /\.(pkl|pickle|joblib|pdparams|pdopt)$/i;
/** How a dict or a list begins at protocols 0 and 1, which do not give their number. */
const OLD_START = /^(\([dl]p[01]\n|[}\]]q)/;

function matches({ path, head }: Probe): boolean {
  const hasProtocol = head[0] === 0x80 && head[1] >= 2 && head[1] <= 5;
  return hasProtocol || NAME.test(path) || OLD_START.test(latin1Text(head.subarray(0, 5)));
}

export const pickle: Format = { id: 'pickle', name: 'NumPy pickle', matches, reader: () => import('./read') };
