import { useState, type ReactNode } from 'react';
import type { ProbeReport } from '../../core/model/probe-report';
import { likeliestText, probeFigure, shownToken, quotedToken } from '../../core/text/probe';
import { cursorKeys } from '../charts/cursor-keys';
import { LegendItem } from '../charts/Legend';
import { Choice } from '../widgets/Choice';
import { Section } from '../widgets/Section';

const SIDES = ['A', 'B', 'B − A'] as const;
/** A change in a token's loss that is smaller than this, in nats, gets little colour even if it is the greatest. */
const LEAST_SCALE = 0.1;

/** The text, with each token coloured by how much it surprised the model. */
export function LossText({ report: { tokens, models } }: { report: ProbeReport }): ReactNode {
  const [a, b] = [models[0], models.at(1)];
  const [side, setSide] = useState<(typeof SIDES)[number]>('B − A');
  const isChange = b !== undefined && side === 'B − A';
  const values = isChange
    ? b.tokenLosses.map((loss, at) => loss - a.tokenLosses[at])
    : ((side === 'B' && b) || a).tokenLosses;
  const sizes = values.map((value) => (Number.isFinite(value) ? Math.abs(value) : 0));
  const scale = isChange ? Math.max(LEAST_SCALE, ...sizes) : a.guessingLoss;
  const [pointed, setPointed] = useState<number>();
  const at = pointed ?? sizes.indexOf(Math.max(...sizes));
  const moveTo = (position: number | undefined): void => setPointed(position ?? pointed);
  const shade = (value: number): string =>
    `color-mix(in srgb, var(--series-${value < 0 ? 0 : 5}) ${Math.round(65 * Math.min(1, Math.abs(value) / scale))}%, transparent)`;
  return (
    <Section
      title="Loss by token"
      controls={b && <Choice label="Colour by" options={SIDES} value={side} onChange={setSide} />}
    >
      <p
        className="loss-text"
        role="group"
        aria-label="The text. The arrow keys go through its tokens."
        {...cursorKeys({ at, count: values.length, moveTo })}
      >
        <span className="muted" title="Nothing comes before the first token, so it has no loss">
          {shownToken(tokens[0])}
        </span>
        {values.map((value, position) => (
          <span
            key={position}
            className={Number.isFinite(value) ? undefined : 'hatched'}
            aria-current={position === at}
            style={Number.isFinite(value) ? { background: shade(value) } : undefined}
            onPointerEnter={() => setPointed(position)}
          >
            {shownToken(tokens[position + 1])}
          </span>
        ))}
      </p>
      <p className="row wrap legend">
        {(isChange ? [-1, 0, 1] : [0, 0.5, 1]).map((share) => (
          <LegendItem key={share} colour={shade(share * scale)}>
            {probeFigure(share * scale)} nats
            {share === 1 && (isChange ? ', B is worse' : ' or more, as for guessing')}
            {share === -1 && ', B is better'}
          </LegendItem>
        ))}
      </p>
      <div className="token-detail" aria-live="polite">
        {models.map((model, index) => (
          <p key={index}>
            {b && <b>{SIDES[index]} </b>}
            <span className="mono">{quotedToken(tokens[at + 1])}</span> <span className="muted">has a loss of</span>{' '}
            {probeFigure(model.tokenLosses[at])}
            <span className="muted">{model.likeliest[at].length > 0 ? '. Likeliest here: ' : '.'}</span>
            <span className="mono">{likeliestText(model, at, 5)}</span>
          </p>
        ))}
      </div>
    </Section>
  );
}
