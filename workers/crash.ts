import { error, ProblemError } from '../src/core/problem';

/** Rejects if a worker fails to load or dies. Comlink would leave its calls waiting for ever. */
export function crashOf(worker: Worker): Promise<never> {
  const crashed = new Promise<never>((_, reject) => {
    worker.addEventListener('error', ({ message }) => {
      const cause = message ? ` (${message})` : '';
      reject(
        new ProblemError(
          error('internal', `A background worker stopped${cause}. Drop the files again, or reload the page.`),
        ),
      );
    });
  });
  crashed.catch(() => {});
  return crashed;
}
