import type { ReactNode } from 'react';

const PATHS = {
  check: 'M3 8.5l3.2 3.2L13 4.8',
  close: 'M4 4l8 8M12 4l-8 8',
  columns: 'M2.5 3h11v10h-11zM6.2 3v10M9.8 3v10',
  copy: 'M6 6h7.5v7.5H6zM10 3.5V2.5H2.5V10h1',
  download: 'M8 2.5v8M4.8 7.5L8 10.7l3.2-3.2M3 13.5h10',
  error: 'M8 1.8a6.2 6.2 0 100 12.4A6.2 6.2 0 008 1.8zM8 4.8v3.8M8 11v.1',
  expand: 'M9.5 2.5h4v4M13.5 2.5L9.3 6.7M6.5 13.5h-4v-4M2.5 13.5l4.2-4.2',
  picture: 'M2.5 3h11v10h-11zM2.5 11l3.3-3.3 2.7 2.8 1.8-1.7 3.2 3M10.5 5.8v.1',
  warning: 'M8 2.2L14.3 13.3H1.7zM8 6.3v3.2M8 11.4v.1',
  down: 'M4.5 6.2L8 9.8l3.5-3.6',
  left: 'M9.8 4.5L6.2 8l3.6 3.5',
  right: 'M6.2 4.5L9.8 8l-3.6 3.5',
  up: 'M4.5 9.8L8 6.2l3.5 3.6',
};

export function Icon({ name }: { name: keyof typeof PATHS }): ReactNode {
  return (
    <svg className="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
