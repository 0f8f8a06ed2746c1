import type { ReactNode } from 'react';
import type { Token, TokenSearch } from '../../client/types';
import { counted, grouped } from '../../core/text/humanize';
import { tokenText, visible } from '../../core/text/visible';
import { showNamedTensor } from '../session/show-named';
import { usePaneState } from '../session/view';

/** So that the other matches stay in sight. */
const FIRST_TOKENS = 10;

export function TokenMatches({ found, onMore }: { found: TokenSearch; onMore: () => void }): ReactNode {
  const { source, matches, total, cut, whyUncut, embedding } = found;
  const [all, setAll] = usePaneState('all tokens', false);
  const shown = all ? matches : matches.slice(0, FIRST_TOKENS);
  const showRow = ({ id }: Token): void =>
    embedding && showNamedTensor(embedding.name, { axis: embedding.axis, index: id });
  const hasRow = ({ id }: Token): boolean => embedding !== undefined && id < embedding.rows;
  return (
    <>
      {cut && cut.length > 0 && (
        <section aria-label="Cut into tokens">
          <h3>Cut into {counted(cut.length, 'token')}</h3>
          <ol className="token-cut">
            {cut.map((token, at) => (
              <li key={at}>
                <button
                  disabled={!hasRow(token)}
                  title={hasRow(token) ? 'Show its embedding row' : undefined}
                  onClick={() => showRow(token)}
                >
                  <span className="mono">{tokenText(token.text)}</span>
                  <span className="muted">{token.id}</span>
                </button>
              </li>
            ))}
          </ol>
        </section>
      )}
      {whyUncut && <p className="muted">{visible(whyUncut)}</p>}
      {total > 0 && (
        <section aria-label="Tokens">
          <h3>
            {counted(total, 'token')} in {visible(source)}
          </h3>
          <ul className="token-list">
            {shown.map((token) => (
              <li key={token.id}>
                <span className="mono">{tokenText(token.text)}</span>
                <span>id {token.id}</span>
                <span className="muted mono">{token.stored !== token.text && tokenText(token.stored)}</span>
                {embedding && hasRow(token) ? (
                  <button className="link" onClick={() => showRow(token)}>
                    {embedding.axis === 0 ? 'Row' : 'Column'} {token.id} of {visible(embedding.name)}
                  </button>
                ) : (
                  <span className="bad">{embedding && `${visible(embedding.name)} has no row for it`}</span>
                )}
              </li>
            ))}
          </ul>
          {total > shown.length && (
            <button className="link" onClick={() => (all ? onMore() : setAll(true))}>
              {grouped(total - shown.length)} more {total - shown.length > 1 ? 'tokens' : 'token'}
            </button>
          )}
        </section>
      )}
    </>
  );
}
