// What a view keeps while another is on screen. It lasts until other files are opened.
import { create } from 'zustand';

const useStore = create<Partial<Record<string, unknown>>>(() => ({}));

/** By pane. They change at every scroll, and nothing is drawn from them. */
export const scrollPositions = new Map<string, number>();

/** As `useState`, under a key that is its alone. */
export function useKept<Value>(key: string, initial: Value): [Value, (value: Value) => void] {
  const kept = useStore((all) => all[key]) as Value | undefined;
  return [kept ?? initial, (value) => useStore.setState({ [key]: value })];
}

export function clearCache(): void {
  useStore.setState({}, true);
  scrollPositions.clear();
}
