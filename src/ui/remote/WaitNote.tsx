import { useEffect, useState, type ReactNode } from 'react';
import { onRateLimit, type RateLimitWait } from '../../core/remote/rate-limit';
import { useSession } from '../session/session';

/** Says why nothing is happening, for as long as a server's rate limit is being waited out. */
export function WaitNote(): ReactNode {
  const [wait, setWait] = useState<RateLimitWait>();
  // Other tabs' waits are heard too.
  const mayFetch = useSession(({ phase, overview }) => phase === 'opening' || (overview?.remoteBytes ?? 0) > 0);
  useEffect(() => onRateLimit(setWait), []);
  useEffect(() => {
    const timer = setTimeout(() => setWait(undefined), (wait?.seconds ?? 0) * 1000);
    return () => clearTimeout(timer);
  }, [wait]);
  if (!wait || !mayFetch) return null;
  return (
    <p className="note banner" role="status" data-testid="rate-limit">
      {wait.message}
    </p>
  );
}
