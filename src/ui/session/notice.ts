import { create } from 'zustand';
import { useSession } from './session';

/** What the page did in place of, or beyond, what was asked. It lasts while that checkpoint is on screen. */
export const useNotice = create<{ notice?: { epoch: number; text: string } }>(() => ({}));

export function showNotice(text: string): void {
  const { epoch } = useSession.getState();
  useNotice.setState(({ notice }) => ({
    notice: { epoch, text: notice?.epoch === epoch && notice.text !== text ? `${notice.text} ${text}` : text },
  }));
}

export function dismissNotice(): void {
  useNotice.setState({ notice: undefined });
}
