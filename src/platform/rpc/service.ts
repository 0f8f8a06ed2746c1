import type { Job } from '../../core/io/job';

/** Every method takes a job first. Its other arguments and its result must be data that can cross between threads. */
export type Service<Self> = { [Name in keyof Self]: (job: Job, ...args: never[]) => unknown };

export type ArgumentsOf<Method> = Method extends (job: Job, ...args: infer Rest) => unknown ? Rest : never;
export type ResultOf<Method> = Method extends (...args: never[]) => infer Value ? Awaited<Value> : never;

/** A service as its caller sees it: the same methods, without the job. */
export type Remote<Methods> = {
  [Name in keyof Methods]: (...args: ArgumentsOf<Methods[Name]>) => Promise<ResultOf<Methods[Name]>>;
};

/** An object with a method of any name, as a service may load its methods on demand. It has no `then`, so it can be awaited. */
export function methodsBy<Method>(methodOf: (name: string) => Method): Record<string, Method> {
  return new Proxy(
    {},
    {
      get: (_, name) => (typeof name === 'string' && name !== 'then' ? methodOf(name) : undefined),
    },
  );
}
