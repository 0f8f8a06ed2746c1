import type { ReactNode } from 'react';
import type { HistoryView } from '../../client/types';
import { compareWith } from '../session/comparing';
import { useSession } from '../session/session';
import { switchTo } from '../session/stepping';
import { showTensor, useView } from '../session/view';
import type { HistoryCell } from './reading';

export async function inspectAt(choice: number, tensor: string): Promise<void> {
  await switchTo(choice, tensor);
  const [found] = useView.getState().selection;
  if (useSession.getState().overview?.checkpoint?.choice === choice && found !== undefined) showTensor(found);
}

/** The earlier step is A, so that differences read as what training did. */
async function compareSteps(earlier: number, later: number, tensor: string): Promise<void> {
  await switchTo(earlier, tensor);
  if (useSession.getState().overview?.checkpoint?.choice === earlier) await compareWith({ choice: later });
}

export function StepActions({
  view: { steps, unit },
  place: { tensor, step },
}: {
  view: HistoryView;
  place: HistoryCell;
}): ReactNode {
  const at = steps.findIndex((one) => one.step === step);
  const choice = steps[at]?.choice;
  const before = steps.slice(0, at).findLast(({ choice: own, status }) => own !== undefined && status !== 'damaged');
  if (choice === undefined) return null;
  return (
    <>
      <button onClick={() => void inspectAt(choice, tensor)}>
        Inspect at {unit} {step}
      </button>
      {before && (
        <button onClick={() => void compareSteps(before.choice ?? choice, choice, tensor)}>
          Compare with {unit} {before.step}
        </button>
      )}
    </>
  );
}
