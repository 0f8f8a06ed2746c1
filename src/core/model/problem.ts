export type ProblemCode =
  | 'ambiguous-file'
  | 'bad-checksum'
  | 'bad-option'
  | 'corrupt'
  | 'duplicate-name'
  | 'duplicate-record'
  | 'file-changed'
  | 'gap'
  | 'index-mismatch'
  | 'internal'
  | 'limit'
  | 'missing-file'
  | 'mixed-saves'
  | 'not-a-checkpoint'
  | 'not-saved'
  | 'overlap'
  | 'truncated'
  | 'unclaimed-bytes'
  | 'unknown-code'
  | 'unreachable'
  | 'unsupported';

/** Something wrong with how data is stored. A NaN in an intact file is not a problem. */
export interface Problem {
  /** `error` means that some stored data cannot be read or trusted. */
  severity: 'error' | 'warning';
  code: ProblemCode;
  /** Stands alone: it names the file or tensor, the cause and, where there is one, the remedy. */
  message: string;
  /** For `missing-file`, the path at which the file was looked for. */
  file?: string;
  offset?: number;
  /** The bytes from `offset` that a failed checksum covers. */
  length?: number;
  tensor?: string;
  /** The Hub refused, and an access token may help. */
  needsToken?: true;
}

type ProblemLocation = Pick<Problem, 'file' | 'offset' | 'length' | 'tensor' | 'needsToken'>;

export function error(code: ProblemCode, message: string, place: ProblemLocation = {}): Problem {
  return { severity: 'error', code, message, ...place };
}

export function warning(code: ProblemCode, message: string, place: ProblemLocation = {}): Problem {
  return { severity: 'warning', code, message, ...place };
}

export function isError({ severity }: Problem): boolean {
  return severity === 'error';
}

export class ProblemError extends Error {
  readonly problem: Problem;
  /** Further reasons for the same failure, such as each other file that is missing. */
  readonly others: Problem[];

  constructor(problem: Problem, others: Problem[] = []) {
    super(problem.message);
    this.name = 'ProblemError';
    this.problem = problem;
    this.others = others;
  }
}

export function fail(code: ProblemCode, message: string, place: ProblemLocation = {}): never {
  throw new ProblemError(error(code, message, place));
}

/** Fails for all of these reasons, of which there is at least one. */
export function failWith([first, ...others]: Problem[]): never {
  throw new ProblemError(first, others);
}

export function isAbort(thrown: unknown): boolean {
  return thrown instanceof Error && thrown.name === 'AbortError';
}

/** The fault is in the bytes. A file that could not be reached, or that changed meanwhile, says nothing about them. */
export function isBadData(thrown: unknown): thrown is ProblemError {
  return thrown instanceof ProblemError && !['unreachable', 'file-changed'].includes(thrown.problem.code);
}

/** For a `catch` that can do without what is damaged. */
export function ignoreBadData(thrown: unknown): undefined {
  if (!isBadData(thrown)) throw thrown;
}

/** Turns whatever was thrown while reading `subject` into a problem. A cancellation is thrown on. */
export function toProblem(thrown: unknown, subject: string): Problem {
  if (isAbort(thrown)) throw thrown;
  if (thrown instanceof ProblemError) return thrown.problem;
  const detail = thrown instanceof Error ? thrown.message : String(thrown);
  return error('internal', `${subject} could not be read, because of an unexpected error: ${detail}`);
}

export function missingFile(path: string, neededBy: string): Problem {
  return error(
    'missing-file',
    `${path} is missing, and ${neededBy} needs it. Drop it on the page, or put it beside the others.`,
    {
      file: path,
    },
  );
}
