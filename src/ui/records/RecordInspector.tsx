import { useState, type ReactNode } from 'react';
import { download } from '../../client/download';
import type { NamedBytes, RecordDetail } from '../../client/types';
import { baseName } from '../../core/io/paths';
import type { RecordSummary } from '../../core/model/records';
import { counted, grouped } from '../../core/text/humanize';
import { showFailure } from '../session/session';
import { ask, useAnswer } from '../session/use-answer';
import { Choice } from '../widgets/Choice';
import { Icon } from '../widgets/Icon';
import { Section } from '../widgets/Section';
import { visible, visibleLines } from '../../core/text/visible';
import { Wait } from '../widgets/Wait';
import { HexView } from './HexView';
import { RecordImage } from './RecordImage';

type Mode = 'Decoded' | 'Text' | 'Hex';

function save(file: Promise<NamedBytes | undefined>): void {
  file.then((found) => found && download(found.name, found.mime, found.bytes), showFailure);
}

export function RecordInspector({
  record,
  summary: { complete, shards },
}: {
  record: number;
  summary: RecordSummary;
}): ReactNode {
  const [preferred, setMode] = useState<Mode>();
  const answer = useAnswer('record', [record], { keep: true, version: complete });
  const detail = answer.data;
  if (!detail) return <Wait on={answer} doing="Reading" />;

  const { number, file, key, name, offset, length = 0, parts = 1 } = detail.row;
  const offered: Record<Mode, boolean> = {
    Decoded: detail.fields.length > 0 || detail.image !== undefined,
    Text: detail.text !== undefined,
    Hex: true,
  };
  const modes = (['Decoded', 'Text', 'Hex'] as const).filter((mode) => offered[mode]);
  const mode = preferred && offered[preferred] ? preferred : modes[0];
  const facts = [
    key !== undefined && `key ${key}`,
    `${counted(length, 'byte')} at ${grouped(offset)}${shards > 1 ? ` of ${baseName(file)}` : ''}`,
    parts > 1 && counted(parts, 'part'),
    name,
  ];
  return (
    <>
      <header>
        <div className="row">
          <h2>Record {grouped(number)}</h2>
          <span className="push" />
          {detail.image && (
            <button onClick={() => save(ask('recordImage', number))}>
              <Icon name="download" />
              Save image
            </button>
          )}
          <button onClick={() => save(ask('recordPayload', number))}>
            <Icon name="download" />
            Save record
          </button>
        </div>
        <p className="muted">{visible(facts.filter(Boolean).join(' · '))}</p>
      </header>
      <Section
        title="Payload"
        controls={
          modes.length > 1 && <Choice label="Show the payload as" options={modes} value={mode} onChange={setMode} />
        }
      >
        {mode === 'Decoded' && <Decoded key={number} detail={detail} />}
        {mode === 'Text' && detail.text && (
          <pre className="payload-text mono" tabIndex={0}>
            {visibleLines(detail.text.start)}
            {!detail.text.complete && <span className="muted">… Save the record to see the rest.</span>}
          </pre>
        )}
        {mode === 'Hex' &&
          (length > 0 ? (
            <HexView key={number} record={number} length={length} />
          ) : (
            <p className="muted">This record is empty.</p>
          ))}
      </Section>
    </>
  );
}

function Decoded({ detail: { fields, image, row } }: { detail: RecordDetail }): ReactNode {
  const [size, setSize] = useState<string>();
  return (
    <div className="decoded">
      {image && (
        <figure>
          <RecordImage record={row.number} onSize={setSize} />
          <figcaption className="muted">{[image.extension.toUpperCase(), size].filter(Boolean).join(', ')}</figcaption>
        </figure>
      )}
      <dl>
        {fields.map(({ name, type, value }, index) => (
          <div key={index}>
            <dt>
              {visible(name)} <span className="muted">{visible(type)}</span>
            </dt>
            <dd className="mono">{visibleLines(value)}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
