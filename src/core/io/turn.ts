// Lets a thread's waiting messages in. A timer would leave the thread idle for 1 to 4 ms each time.
const { setImmediate } = globalThis as { setImmediate?: (resume: () => void) => void };

/** How long work may run before messages get a turn. Workers that have asked for more work wait that long. */
export const TURN_MS = setImmediate ? 1 : 10;

export function nextTurn(): Promise<void> {
  return new Promise((resume) => {
    if (setImmediate) return setImmediate(resume);
    const { port1, port2 } = new MessageChannel();
    port1.addEventListener('message', () => resume(port1.close()));
    port1.start();
    port2.postMessage(undefined);
  });
}
