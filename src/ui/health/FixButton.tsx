import { useState, type ReactNode } from 'react';
import { createPortal } from 'react-dom';
import type { Health } from '../../client/types';
import { ConvertDialog } from '../convert/ConvertButton';
import { usePaneState } from '../session/view';
import { Boundary } from '../widgets/Boundary';

/** Opens the conversion that applies a finding's fix, together with those of the other faults. */
export function FixButton({ fix, conversion }: { fix: string; conversion: Health['repair'] }): ReactNode {
  const [open, setOpen] = useState(false);
  const [, setForm] = usePaneState('repair', {});
  const fills = fix.startsWith('--fill-from');
  const show = (): void => {
    setForm({ ...conversion, [fills ? 'fill' : 'repair']: true });
    setOpen(true);
  };
  return (
    <>
      <button className="fix" onClick={show}>
        {fills ? 'Fill from…' : 'Repair…'}
      </button>
      {/* Outside the list, whose styles it would take. */}
      <Boundary>
        {open && createPortal(<ConvertDialog form="repair" onClose={() => setOpen(false)} />, document.body)}
      </Boundary>
    </>
  );
}
