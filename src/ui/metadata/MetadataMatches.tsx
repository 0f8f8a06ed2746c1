import { useState, type ReactNode } from 'react';
import { counted, grouped } from '../../core/text/humanize';
import { spacesShown, visible, visibleLines } from '../../core/text/visible';
import { useAnswer } from '../session/use-answer';
import { Wait } from '../widgets/Wait';
import { TokenMatches } from './TokenMatches';

const PAGE_MATCHES = 100;

export function MetadataMatches({ text }: { text: string }): ReactNode {
  const [count, setCount] = useState(PAGE_MATCHES);
  const answer = useAnswer('findMetadata', [text, count], { keep: true });
  if (!answer.data) return <Wait on={answer} doing="Searching" />;
  const { matches, total, tokens, unsearched } = answer.data;
  const showMore = (): void => setCount(count + 5 * PAGE_MATCHES);
  const hasTokens = Boolean(tokens?.total || tokens?.cut?.length);
  const nouns: [string, string] = hasTokens ? ['other match', 'other matches'] : ['match', 'matches'];
  return (
    <section className="scroll metadata-matches" aria-label="Matches" aria-busy={answer.busy} tabIndex={0}>
      {tokens && <TokenMatches found={tokens} onMore={showMore} />}
      <p className="muted" role="status">
        {total === 0 ? `Nothing ${hasTokens ? 'else ' : ''}matches.` : counted(total, ...nouns)}
      </p>
      {unsearched.map((why) => (
        <p key={why} className="note">
          {visible(why)} It was not searched.
        </p>
      ))}
      <ul>
        {matches.map(({ path, text: value }) => (
          <li key={JSON.stringify(path)} className="field">
            <span className="field-key">
              <span className="muted">{path.slice(0, -1).map((key) => `${visible(key)} › `)}</span>
              {visible(spacesShown(path[path.length - 1]))}
            </span>
            <span className="field-value mono">{visibleLines(value)}</span>
          </li>
        ))}
      </ul>
      {total > matches.length && (
        <button className="link" onClick={showMore}>
          {grouped(total - matches.length)} more
        </button>
      )}
    </section>
  );
}
