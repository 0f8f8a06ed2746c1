import type { ReactNode } from 'react';
import type { Overview } from '../../client/types';
import { counted } from '../../core/text/humanize';
import { ConvertButton } from './ConvertButton';

/** For a folder that is mostly images, in which something else happened to open. */
export function PackOffer({ overview: { images, unrecognizedCount, choices } }: { overview: Overview }): ReactNode {
  if (images <= Math.max(choices.length, unrecognizedCount / 2)) return null;
  return (
    <div className="note neutral row banner">
      What you dropped also has {counted(images, 'image')}.<ConvertButton packing>Pack into RecordIO…</ConvertButton>
    </div>
  );
}
