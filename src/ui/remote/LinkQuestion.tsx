import type { ReactNode } from 'react';
import { listed } from '../../core/text/humanize';
import { usePage } from '../session/page';
import { answerLink } from './address';
import './remote.css';

/** Following a link should not make the browser contact a third party unasked. */
export function LinkQuestion(): ReactNode {
  const waiting = usePage(({ link }) => link);
  if (!waiting) return null;
  return (
    <section className="offer row link-question" aria-label="Open a link">
      <p>
        This link opens a checkpoint on <b>{listed(waiting.hosts, waiting.hosts.length)}</b>. Nothing has been fetched
        yet.
      </p>
      <button className="primary push" data-testid="open-link" onClick={() => answerLink(true)}>
        Fetch and open
      </button>
      <button onClick={() => answerLink(false)}>Not now</button>
    </section>
  );
}
