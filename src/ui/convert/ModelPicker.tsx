import type { ReactNode } from 'react';
import { chosenFiles } from '../../client/dropped-files';
import { visible } from '../../core/text/visible';
import { useJob } from '../session/jobs';
import { useSession } from '../session/session';
import { useAnswer } from '../session/use-answer';
import { useView } from '../session/view';
import { FileButton } from '../widgets/FileButton';
import { Failure } from '../widgets/labels';
import { chooseModel, type ModelPurpose } from './choose-model';

const OTHER = { none: 'No model', button: 'Choose a folder…' };
const WORDS = {
  base: { label: 'Base model', none: 'No base', button: 'Choose the base…' },
  adapter: { label: 'Adapter to merge', none: 'No adapter', button: 'Choose a LoRA…' },
  like: { label: 'Model to take the config from', ...OTHER },
  fill: { label: 'Model to fill from', ...OTHER },
  probe: { label: 'The other model', ...OTHER },
  average: { label: 'Add a checkpoint to average with', ...OTHER },
};

/** Chooses among the drop's checkpoints, or takes another folder. */
export function ModelPicker({ purpose }: { purpose: ModelPurpose }): ReactNode {
  const { serial, failure } = useView((view) => view.otherModels);
  const opening = useJob('choose-model') !== undefined;
  // A comparison's B is the probe's too.
  const compared = useSession((session) => session.overview?.comparison?.titles[1]);
  const menu = useAnswer('modelMenu', [purpose], { keep: true, version: [serial, compared] }).data;

  if (!menu) return null;
  const { role, choices, chosen } = menu;
  const { label, none, button } = WORDS[purpose === 'partner' ? role : purpose];
  const onFiles = (files: File[]): void => void chooseModel(purpose, chosenFiles(files));
  return (
    <>
      <span className="row partner">
        <select
          aria-label={label}
          disabled={opening}
          value={chosen ? (chosen.choice ?? 'other') : ''}
          onChange={({ target: { value } }) => void chooseModel(purpose, value === '' ? null : Number(value))}
        >
          <option value="">{opening ? 'Opening…' : none}</option>
          {chosen && chosen.choice === undefined && <option value="other">{visible(chosen.title)}</option>}
          {choices.map(({ choice, title }) => (
            <option key={choice} value={choice}>
              {visible(title)}
            </option>
          ))}
        </select>
        <FileButton disabled={opening} testId={`${purpose}-folder`} takes="folder" onFiles={onFiles}>
          {button}
        </FileButton>
        {/* The probe's other model may be one file, such as a GGUF. */}
        {purpose === 'probe' && (
          <FileButton disabled={opening} testId="probe-files" takes="files" onFiles={onFiles}>
            Choose files…
          </FileButton>
        )}
      </span>
      {failure?.purpose === purpose && <Failure message={failure.message} />}
    </>
  );
}
