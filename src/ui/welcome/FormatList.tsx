import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { idleClient } from '../session/connection';
import { currentClient, useSession } from '../session/session';

/** The formats that the engine reads. With no files open, the session that waits for the next drop is asked. */
export function FormatList(): ReactNode {
  const epoch = useSession((session) => session.epoch);
  const { data: names } = useQuery({
    queryKey: ['formatNames', epoch],
    queryFn: () => (idleClient() ?? currentClient()).remote.formatNames(),
    placeholderData: keepPreviousData,
  });
  return (
    <ul className="formats" aria-label="Formats">
      {names?.map((name) => (
        <li key={name}>{name}</li>
      ))}
    </ul>
  );
}
