import type { ReactNode } from 'react';
import { visible } from '../../core/text/visible';
import { usePage } from '../session/page';
import './drops.css';
import { dismissQuestion } from './receiving';

function showModal(dialog: HTMLDialogElement | null): void {
  dialog?.showModal();
}

export function DropQuestion(): ReactNode {
  const question = usePage((state) => state.question);
  if (!question) return null;
  const { names, target = 'the files that came before', doubt, complete, replace } = question;
  const answer = (act: () => Promise<void>) => (): void => {
    dismissQuestion();
    void act();
  };
  return (
    <dialog ref={showModal} className="drop-question" aria-labelledby="drop-question" onClose={dismissQuestion}>
      <h2 id="drop-question">Is this part of {visible(target)}?</h2>
      <p>
        You dropped <b>{visible(names)}</b>. {visible(doubt)} The steps of a run have the same file names, and a mix of
        two would look valid.
      </p>
      <div className="row">
        <button className="primary push" data-testid="drop-replace" onClick={answer(replace)}>
          Open it by itself
        </button>
        <button data-testid="drop-complete" onClick={answer(complete)}>
          Add it
        </button>
        <button onClick={dismissQuestion}>Cancel</button>
      </div>
    </dialog>
  );
}
