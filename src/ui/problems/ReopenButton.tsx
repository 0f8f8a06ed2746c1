import type { ReactNode } from 'react';
import { openListed, viewToRestore } from '../session/opening';
import { useSession } from '../session/session';
import { pick } from '../shell/FileInputs';

/** For files that changed after they were opened. A browser gives fresh access to dropped ones, but not to chosen ones. */
export function ReopenButton(): ReactNode {
  const listAgain = useSession((session) => session.source?.listAgain);
  const reopen = (): void => {
    const { source, overview } = useSession.getState();
    if (listAgain) void openListed(listAgain, viewToRestore(source, overview));
    else pick('open-files');
  };
  return (
    <button className="link" onClick={reopen}>
      {listAgain ? 'Reopen' : 'Reopen…'}
    </button>
  );
}
