import type { ReactNode } from 'react';

/** A colour, and what it stands for. `className` draws a swatch that is not one plain colour. */
export function LegendItem({
  colour,
  className = '',
  children,
}: {
  colour?: string;
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <span className="row">
      <span className={`swatch ${className}`} style={{ background: colour }} />
      {children}
    </span>
  );
}

/** A colour scale between its two ends. */
export function Ramp({ low, high, stops }: { low: string; high: string; stops: number[][] }): ReactNode {
  const colours = stops.map((rgb) => `rgb(${rgb.join()})`);
  return (
    <span className="row">
      {low}
      <span className="ramp" style={{ background: `linear-gradient(to right, ${colours.join()})` }} />
      {high}
    </span>
  );
}

/** The colours of NaN, Inf and missing values. */
export function MarkLegend({ marks }: { marks: { name: string; colour: string }[] }): ReactNode {
  return marks.map(({ name, colour }) => (
    <LegendItem key={name} colour={colour}>
      {name}
    </LegendItem>
  ));
}
