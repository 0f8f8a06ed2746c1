import type { ReactNode } from 'react';
import { openFiles } from '../session/opening';
import { useSession } from '../session/session';
import { pick } from '../shell/FileInputs';

/** For files that changed after they were opened. A browser gives fresh access to dropped ones, but not to chosen ones. */
export function ReopenButton(): ReactNode {
  const listAgain = useSession((session) => session.source?.listAgain);
  return (
    <button
      className="link"
      onClick={() => (listAgain ? void openFiles(listAgain, { listAgain }) : pick('open-files'))}
    >
      {listAgain ? 'Reopen' : 'Reopen…'}
    </button>
  );
}
