import type { ReactNode } from 'react';
import { download } from '../../client/download';
import { showFailure } from '../session/session';
import { Icon } from '../widgets/Icon';
import { fileStem, pictureOf } from './picture';

/** Saves the figure or map that it is in. The file is named for it, after the heading of any inspector that it is in. */
export function SavePicture({ name }: { name: string }): ReactNode {
  const save = async (button: HTMLElement): Promise<void> => {
    const subject = button.closest('article')?.querySelector('h2')?.textContent ?? '';
    const picture = await pictureOf(button.closest('figure, .cell-map') ?? button);
    download(`${fileStem(`${subject} ${name.toLowerCase()}`)}.png`, 'image/png', picture);
  };
  return (
    <button
      className="quiet save-picture"
      aria-label="Save as a picture"
      title="Save as a picture"
      onClick={({ currentTarget }) => void save(currentTarget).catch(showFailure)}
    >
      <Icon name="picture" />
    </button>
  );
}
