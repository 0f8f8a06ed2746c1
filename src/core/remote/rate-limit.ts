// Any thread may be told to wait, so word of it goes over a channel that they all share.
const CHANNEL = 'tensorglass-rate-limits';

export interface RateLimitWait {
  seconds: number;
  /** A sentence for the user. */
  message: string;
}

export function announceWait(wait: RateLimitWait): void {
  const channel = new BroadcastChannel(CHANNEL);
  channel.postMessage(wait);
  channel.close();
}

/** Hears of each wait for a server's rate limit, once however many requests share it. Call the result to stop. */
export function onRateLimit(listener: (wait: RateLimitWait) => void): () => void {
  const channel: BroadcastChannel & { unref?(): void } = new BroadcastChannel(CHANNEL);
  let quietUntil = 0;
  channel.addEventListener('message', (event) => {
    const wait = (event as MessageEvent<RateLimitWait>).data;
    if (Date.now() < quietUntil) return;
    quietUntil = Date.now() + wait.seconds * 900;
    listener(wait);
  });
  // In Node, listening must not keep the process alive.
  channel.unref?.();
  return () => channel.close();
}
