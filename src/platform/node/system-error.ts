import { getSystemErrorMap } from 'node:util';

/** The system's own words, such as "permission denied", without the call and the path that Node adds. */
export function causeOf(thrown: unknown): string {
  const { errno = 0, message } = thrown as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno)?.[1] ?? message;
}
