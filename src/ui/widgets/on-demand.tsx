import { useEffect, useState, type ComponentType, type ReactNode } from 'react';

/**
 * A component whose code is fetched when it is first shown, or by `preload`. React's `lazy` would do, but it holds
 * the component back for 300 ms even when the code is at hand.
 */
export function onDemand<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
): ComponentType<Props> & { preload(): void } {
  let outcome: { Loaded: ComponentType<Props> } | { failure: unknown } | undefined;
  const fetchCode = async (): Promise<typeof outcome> =>
    (outcome = await load().then(
      (Loaded) => ({ Loaded }),
      (failure: unknown) => ({ failure }),
    ));

  function OnDemand(props: Props): ReactNode {
    const [known, setKnown] = useState(outcome);
    useEffect(() => {
      if (!known) void fetchCode().then(setKnown);
    }, [known]);
    if (known && 'failure' in known) throw known.failure;
    return known && <known.Loaded {...props} />;
  }
  return Object.assign(OnDemand, { preload: () => void fetchCode() });
}
