import { showFailure } from './session';
import { ask } from './use-answer';
import { showTensor } from './view';

/** Selects the tensor that is stored under this name. */
export function showNamedTensor(name: string): void {
  ask('findTensor', name).then((tensor) => tensor !== undefined && showTensor(tensor), showFailure);
}
