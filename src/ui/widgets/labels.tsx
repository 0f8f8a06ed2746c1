// Small pieces of text that many views show.
import type { ReactNode } from 'react';
import { visible } from '../../core/text/visible';

/** Long names differ at their ends, so it is the start that is cut. */
export function Name({
  text,
  title = text,
  className = '',
}: {
  text: string;
  title?: string;
  className?: string;
}): ReactNode {
  return (
    <span className={`clip name ${className}`} title={visible(title)}>
      <bdi>{visible(text)}</bdi>
    </span>
  );
}

/** Text that is cut to fit, and whole in its tooltip. */
export function Clipped({ text, className = '' }: { text: string; className?: string }): ReactNode {
  return (
    <span className={`clip ${className}`} title={visible(text)}>
      {visible(text)}
    </span>
  );
}

/** Terms side by side, each above its text. One without text is left out. */
export function Facts({ facts }: { facts: [term: string, text: string | undefined][] }): ReactNode {
  return (
    <dl className="row wrap facts">
      {facts.map(
        ([term, text]) =>
          text && (
            <div key={term}>
              <dt className="muted">{term}</dt>
              <dd>{visible(text)}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** Nothing without a message. */
export function Failure({ message, children }: { message: string | undefined; children?: ReactNode }): ReactNode {
  return (
    message !== undefined && (
      <p className="note error" role="alert">
        {visible(message)} {children}
      </p>
    )
  );
}
