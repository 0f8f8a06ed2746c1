import { showFailure } from './session';
import { ask } from './use-answer';
import { showTensor, useView } from './view';

/** Selects the tensor that is stored under this name, and perhaps one row of it. */
export function showNamedTensor(name: string, row?: { axis: number; index: number }): void {
  ask('findTensor', name).then((tensor) => {
    if (tensor === undefined) return;
    showTensor(tensor);
    if (row) useView.setState({ row: { tensor, ...row } });
  }, showFailure);
}
