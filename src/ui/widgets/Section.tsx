import type { ReactNode } from 'react';
import { Boundary } from './Boundary';

export function Section({
  title,
  controls,
  children,
}: {
  title: string;
  controls?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="section" aria-label={title}>
      <div className="row wrap section-head">
        <h3>{title}</h3>
        <div className="row wrap push">{controls}</div>
      </div>
      <Boundary>{children}</Boundary>
    </section>
  );
}
