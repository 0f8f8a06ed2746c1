import { useRef, useState, type ChangeEvent, type ReactNode } from 'react';
import { chosenFiles } from '../../client/dropped-files';
import type { Purpose } from '../../client/saving';
import type { DroppedFile } from '../../client/types';
import { visible } from '../../core/text/visible';
import '../adapter/adapter.css';
import { runsInLauncher } from '../session/connection';
import { runJob, useJob } from '../session/jobs';
import { reopenInPage } from '../session/opening';
import { currentClient, useSession } from '../session/session';
import { useAnswer } from '../session/use-answer';
import { useView } from '../session/view';

/** Gives the reason if it could not be opened. */
async function chooseModel(purpose: Purpose, base: DroppedFile[] | number | null): Promise<string | undefined> {
  const { failure } = await runJob('partner', (options) => currentClient().with(options).chooseModel(purpose, base));
  useView.setState(({ partner }) => ({ partner: { ...partner, serial: partner.serial + 1 } }));
  return failure;
}

interface Props {
  purpose: Purpose;
  label: string;
  /** The model may be one file, such as a GGUF. */
  takesFiles?: boolean;
}

/** Chooses among the drop's checkpoints, or takes another folder. */
export function ModelPicker({ purpose, label, takesFiles }: Props): ReactNode {
  const serial = useView((view) => view.partner.serial);
  const opening = useJob('partner') !== undefined;
  // A comparison's B is the probe's too.
  const compared = useSession((session) => session.overview?.comparison?.titles[1]);
  const menu = useAnswer('modelMenu', [purpose], { keep: true, version: [serial, compared] }).data;
  const [failure, setFailure] = useState<string>();
  const input = useRef<HTMLInputElement>(null);
  const filesInput = useRef<HTMLInputElement>(null);
  if (!menu) return null;
  const { choices, chosen } = menu;
  const choose = async (base: DroppedFile[] | number | null): Promise<void> =>
    setFailure(await chooseModel(purpose, base));
  const onFiles = ({ currentTarget }: ChangeEvent<HTMLInputElement>): void => {
    const files = chosenFiles(currentTarget.files ?? []);
    currentTarget.value = '';
    if (files.length === 0) return;
    // The launcher cannot read the page's files.
    void (runsInLauncher(currentClient()) ? reopenInPage(() => choose(files)) : choose(files));
  };
  return (
    <>
      <span className="row partner">
        <select
          aria-label={label}
          disabled={opening}
          value={chosen ? (chosen.choice ?? 'other') : ''}
          onChange={({ target: { value } }) => void choose(value === '' ? null : Number(value))}
        >
          <option value="">{opening ? 'Opening…' : 'No model'}</option>
          {chosen && chosen.choice === undefined && <option value="other">{visible(chosen.title)}</option>}
          {choices.map(({ choice, title }) => (
            <option key={choice} value={choice}>
              {visible(title)}
            </option>
          ))}
        </select>
        <button disabled={opening} onClick={() => input.current?.click()}>
          Choose a folder…
        </button>
        <input
          ref={input}
          data-testid={`${purpose}-folder`}
          type="file"
          {...{ webkitdirectory: '' }}
          hidden
          onChange={onFiles}
        />
        {takesFiles && (
          <>
            <button disabled={opening} onClick={() => filesInput.current?.click()}>
              Choose files…
            </button>
            <input ref={filesInput} data-testid={`${purpose}-files`} type="file" multiple hidden onChange={onFiles} />
          </>
        )}
      </span>
      {failure && (
        <p className="note error" role="alert">
          {visible(failure)}
        </p>
      )}
    </>
  );
}
