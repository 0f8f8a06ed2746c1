import { type ReactNode } from 'react';
import type { CheckpointOverview, Overview } from '../../client/types';
import { byteSize, counted, grouped } from '../../core/text/humanize';
import { partialListings } from '../drops/listing';
import { openListed, viewToRestore } from '../session/opening';
import { useSession } from '../session/session';
import { usePaneState } from '../session/view';
import { pick } from '../shell/FileInputs';
import { Section } from '../widgets/Section';
import { visible } from '../../core/text/visible';
import { ByteMapBar } from './ByteMapBar';
import './files.css';

const FILES_AT_A_TIME = 32;

export function FilesTab({
  overview: {
    survey: { missing },
    unrecognized,
    unrecognizedCount,
    unreadCount,
  },
  checkpoint,
}: {
  overview: Overview;
  checkpoint: CheckpointOverview;
}): ReactNode {
  const [shown, setShown] = usePaneState('files shown', FILES_AT_A_TIME);
  const { files } = checkpoint;
  return (
    <div className="scroll files">
      <UnlistedNote />
      {missing.slice(0, shown).map((path) => (
        <Section key={path} title={visible(path)} controls={<span className="bad">missing</span>}>
          <button className="byte-map hatched" onClick={() => pick('open-files')}>
            <span>Drop this file on the page, or click to choose it</span>
          </button>
        </Section>
      ))}
      {files.slice(0, shown).map(({ path, size, role }) => (
        <Section
          key={path}
          title={visible(path)}
          controls={<span className="muted">{`${role} · ${counted(size, 'byte')}`}</span>}
        >
          {size > 0 ? <ByteMapBar path={path} size={size} /> : <p className="muted">This file is empty.</p>}
        </Section>
      ))}
      {Math.max(files.length, missing.length) > shown && (
        <p className="section">
          <button className="link" onClick={() => setShown(2 * shown)}>
            Show more files
          </button>
        </p>
      )}
      {unrecognizedCount > 0 && (
        <Section title="Other files" controls={<span className="muted">not part of a checkpoint</span>}>
          {unreadCount > 0 && (
            <p className="note neutral">
              The folder has very many files, so {counted(unreadCount, 'file')} named as text or media were not read. If
              one is a checkpoint, open it by itself.
            </p>
          )}
          <ul className="unrecognized muted">
            {unrecognized.map(({ path, size }) => (
              <li key={path} className="row">
                <span className="clip">{visible(path)}</span>
                <span className="push">{byteSize(size)}</span>
              </li>
            ))}
            {unrecognizedCount > unrecognized.length && (
              <li>and {grouped(unrecognizedCount - unrecognized.length)} more</li>
            )}
          </ul>
        </Section>
      )}
    </div>
  );
}

/** Shown if a large folder was opened without its numbered text files. */
function UnlistedNote(): ReactNode {
  const listing = useSession(({ source }) => source && partialListings.get(source.files));
  if (!listing) return null;
  const listAll = (): void => {
    const { source, overview } = useSession.getState();
    void openListed(() => listing.all(), viewToRestore(source, overview));
  };
  return (
    <p className="note neutral row banner">
      To open this large folder quickly, {counted(listing.unlisted, 'numbered text file')} were skipped.
      <button className="link" onClick={listAll}>
        Include them
      </button>
    </p>
  );
}
