import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { linkTo, listSamples, openSample } from './sample-files';

export function Samples(): ReactNode {
  const { data: samples } = useQuery({ queryKey: ['samples'], queryFn: listSamples });
  if (!samples) return null;
  return (
    <section className="samples" aria-label="Samples">
      <h3 className="muted">Or try a sample</h3>
      <ul>
        {samples.map((sample) => (
          <li key={sample.id}>
            <a
              href={linkTo(sample)}
              onClick={(event) => {
                if (event.ctrlKey || event.metaKey || event.shiftKey) return;
                event.preventDefault();
                openSample(sample);
              }}
            >
              <b>{sample.title}</b>
              <span className="muted">{sample.about}</span>
            </a>
          </li>
        ))}
      </ul>
    </section>
  );
}
