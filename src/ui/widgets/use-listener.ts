import { useEffect, useEffectEvent } from 'react';

/** A native listener, for the window, or for an event such as `wheel` whose default React cannot prevent. */
export function useListener<Type extends keyof HTMLElementEventMap>(
  target: EventTarget | null,
  type: Type,
  handle: (event: HTMLElementEventMap[Type]) => void,
): void {
  const latest = useEffectEvent(handle);
  useEffect(() => {
    const listener = (event: Event): void => latest(event as HTMLElementEventMap[Type]);
    target?.addEventListener(type, listener, { passive: false });
    return () => target?.removeEventListener(type, listener);
  }, [target, type]);
}
