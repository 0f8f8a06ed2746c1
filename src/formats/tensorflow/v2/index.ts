import { currentStepPaths } from '../current-step';
import { mayBeTable } from '../probe';
import type { Format } from '../../format';
import { DATA_NAME, META_NAME, SAVED_MODEL_NAME } from './names';

export const tfV2: Format = {
  id: 'tf-v2',
  name: 'TensorFlow V2',
  matches: ({ path, head, tail }) =>
    mayBeTable('v2', head, tail) || [DATA_NAME, META_NAME, SAVED_MODEL_NAME].some((name) => name.test(path)),
  leadsFrom: currentStepPaths,
  reader: () => import('./read'),
};
