import { isZip } from '../../../containers/zip/probe';
import { decodeText } from '../../../core/io/bytes';
import { baseName, folderOf } from '../../../core/io/paths';
import type { Format } from '../../format';
import { firstOptimizerPaths, parseName } from './names';

export const deepspeed: Format = {
  id: 'deepspeed',
  name: 'DeepSpeed ZeRO',
  matches: ({ path, head }) => isZip(head) && parseName(path) !== undefined,
  leadsFrom: ({ path, head }) =>
    baseName(path) === 'latest' ? firstOptimizerPaths(`${folderOf(path)}${decodeText(head).trim()}/`) : [],
  reader: () => import('./read'),
};
