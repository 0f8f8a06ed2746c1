import type { ReactNode } from 'react';
import type { Health, Overview } from '../../client/types';
import { byteSize, counted } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { choose } from '../session/opening';
import { rescan } from '../session/scanning';
import { useSession } from '../session/session';
import { FileButton } from '../widgets/FileButton';
import { Section } from '../widgets/Section';
import { ToneIcon } from '../widgets/Verdict';

/** More than any list of hashes, and less than a tab can hold. */
const MAX_REFERENCE_BYTES = 2 ** 28;

/** The other checkpoints and the side files, which the verdict covers too. */
export function OtherParts({ health: { others, moreOthers } }: { health: Health }): ReactNode {
  if (others.length === 0) return null;
  return (
    <Section title="Other files">
      <ul className="parts" aria-label="Other files">
        {others.map(({ name, choice, contents, tone, message }) => (
          <li key={name}>
            <span className={tone}>
              <ToneIcon tone={tone} />
            </span>
            {choice === undefined ? (
              <span>{visible(name)}</span>
            ) : (
              <button className="link" onClick={() => void choose(choice)}>
                {visible(name)}
              </button>
            )}
            <span className="muted">{contents}</span>
            <span>{visible(message)}</span>
          </li>
        ))}
      </ul>
      {moreOthers > 0 && <p className="muted">The report lists {counted(moreOthers, 'more part')}.</p>}
    </Section>
  );
}

export function CheckButtons({ verdict }: { verdict: Overview['verdict'] }): ReactNode {
  const isReady = useSession(({ phase }) => phase === 'ready');

  const checkAgainst = ([file]: File[]): void =>
    void rescan(async (client) => {
      if (file.size > MAX_REFERENCE_BYTES) throw new Error(`${file.name} is too large for a SHA256SUMS or a report.`);
      await client.remote.checkEverything({ name: file.name, text: await file.text() });
    });
  return (
    <div className="row health-actions">
      {verdict.uncheckedBytes !== undefined && (
        <button
          className="primary"
          data-testid="check-all"
          disabled={!isReady}
          onClick={() => void rescan((client) => client.remote.checkEverything())}
        >
          Check the rest ({byteSize(verdict.uncheckedBytes)})
        </button>
      )}
      <FileButton
        disabled={!isReady}
        title="A SHA256SUMS, or a saved report"
        testId="check-against"
        takes="file"
        onFiles={checkAgainst}
      >
        Check against…
      </FileButton>
    </div>
  );
}
