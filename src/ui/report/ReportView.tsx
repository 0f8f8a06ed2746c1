import { useCallback, type ReactNode } from 'react';
import type { Overview } from '../../client/types';
import { stopComparing } from '../session/comparing';
import { useAnswer } from '../session/use-answer';
import { Failure } from '../widgets/labels';
import './report.css';

/** A saved report, or the comparison with one. It is drawn by the code that writes the HTML file, which escapes all text. */
export function ReportView({ overview: { byHashes } }: { overview: Overview }): ReactNode {
  const { data, error } = useAnswer('shownReport', [], {
    live: true,
    version: byHashes && 2 * byHashes.serial + Number(byHashes.done),
  });
  const show = useCallback(
    (host: HTMLElement | null) => {
      if (!host || !data) return;
      const root = host.shadowRoot ?? host.attachShadow({ mode: 'open' });
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(data.style);
      root.adoptedStyleSheets = [sheet];
      root.innerHTML = data.body;
    },
    [data],
  );
  return (
    <section className="scroll report-view" aria-label="Report" tabIndex={0}>
      <div className="row">
        <p className="muted">
          {byHashes
            ? 'A saved report has no values, so the two are compared by their hashes.'
            : 'This is a saved report. Compare it with a checkpoint to see which tensors have changed since.'}
        </p>
        {byHashes && (
          <button className="push" onClick={() => void stopComparing()}>
            Stop comparing
          </button>
        )}
      </div>
      <Failure message={error?.message} />
      {data ? (
        <div ref={show} data-testid="saved-report" />
      ) : (
        byHashes?.done === false && <p className="placeholder">Not compared yet.</p>
      )}
    </section>
  );
}
