import { byteString } from '../../../core/io/bytes';
import type { Format, Probe } from '../../format';

const NAME = /\.(pkl|pickle|joblib|pdparams|pdopt)$/i;

/** Any program's settings may be a pickle, so only one that shows a sign of arrays is taken. */
function matches({ path, head }: Probe): boolean {
  const hasProtocol = head[0] === 0x80 && head[1] >= 2 && head[1] <= 5;
  if (!hasProtocol && !NAME.test(path)) return false;
  const text = byteString(head);
  return (hasProtocol ? /numpy|joblib/ : /cnumpy\./).test(text) && !text.includes('torch._utils');
}

export const pickle: Format = { id: 'pickle', name: 'NumPy pickle', matches, reader: () => import('./read') };
