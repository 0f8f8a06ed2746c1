import { useCallback, useState, type ReactNode } from 'react';
import { useAnswer } from '../session/use-answer';

/** A record's picture. The engine hands over raster images only. */
export function RecordImage({ record, onSize }: { record: number; onSize?: (size: string) => void }): ReactNode {
  const { data: image, busy } = useAnswer('recordImage', [record]);
  const [broken, setBroken] = useState(false);
  const attach = useCallback(
    (element: HTMLImageElement) => {
      if (!image) return undefined;
      const url = URL.createObjectURL(new Blob([image.bytes], { type: image.mime }));
      element.setAttribute('src', url);
      return () => URL.revokeObjectURL(url);
    },
    [image],
  );
  if (!image || broken)
    return <span className="no-image muted">{busy ? '' : broken ? 'damaged image' : 'no image'}</span>;
  return (
    <img
      ref={attach}
      alt={`Record ${record}`}
      draggable={false}
      onError={() => setBroken(true)}
      onLoad={({ currentTarget }) => onSize?.(`${currentTarget.naturalWidth} × ${currentTarget.naturalHeight}`)}
    />
  );
}
