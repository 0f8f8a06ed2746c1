// What runs in a worker thread: it builds tensors from recipes, and runs tasks on them.
import type { Job, Progress } from '../../core/io/job';
import type { FileRef } from '../../platform/file-ref';
import type { Platform } from '../../platform/platform';
import { withFiles } from '../open/origin';
import type { Recipe } from '../../models/recipes/recipe';
import type { TaskName } from './tasks';
import { WorkerSource, type SourceDescription } from './worker-source';

/** It serves one scheduler at a time, and can then be used by the next. */
export class TaskWorker<Ref extends FileRef = FileRef> {
  readonly #platform: Platform<Ref>;
  #sources: WorkerSource<Ref>[] = [];

  constructor(platform: Platform<Ref>) {
    this.#platform = platform;
  }

  open(_: Job, descriptions: SourceDescription<Ref>[]): void {
    this.#sources = descriptions.map((description) => new WorkerSource(this.#platform, description));
  }

  /** Gives undefined if a recipe needs a checkpoint that this thread cannot open alike, such as one in an archive. */
  async run(
    job: Job,
    name: TaskName,
    recipes: Recipe[],
    options: unknown,
  ): Promise<{ result: unknown; progress: Progress } | undefined> {
    const sources = this.#sources;
    const [{ buildTensor, recipesIn }, { runTask }] = await Promise.all([
      import('../../models/recipes/recipe'),
      import('./tasks'),
    ]);
    for (const recipe of recipes.flatMap(recipesIn))
      if (recipe.kind === 'stored' && !recipe.plain && !(await sources[recipe.source].openIndex())) return undefined;
    const tensors = recipes.map((recipe) =>
      buildTensor(recipe, (one) => (one.kind === 'stored' ? sources[one.source].tensorOf(one) : undefined)),
    );
    const origins = sources.flatMap((source) => source.origins);
    const result = await withFiles(origins, () => runTask(name, tensors, options, { job, sources }));
    return { result, progress: job.progress };
  }
}
