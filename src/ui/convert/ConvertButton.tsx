import { lazy, Suspense, useState, type ReactNode } from 'react';
import { Boundary } from '../widgets/Boundary';

const ConvertDialog = lazy(async () => ({ default: (await import('./ConvertDialog')).ConvertDialog }));

export function ConvertButton({ children }: { children: ReactNode }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button className="primary" data-testid="convert" onClick={() => setOpen(true)}>
        {children}
      </button>
      <Boundary>
        <Suspense>{open && <ConvertDialog onClose={() => setOpen(false)} />}</Suspense>
      </Boundary>
    </>
  );
}
