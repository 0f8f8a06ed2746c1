import { LRUCache } from 'lru-cache';
import { looseName } from '../../core/io/paths';
import { failWith, isError, ProblemError, toProblem, type Problem } from '../../core/model/problem';
import type { FeatureChoice } from '../../core/model/records';
import { isAccessory } from '../../models/file-names';
import type { Part } from '../check/part';
import type { Discovery } from './discovery';
import { OpenCheckpoint } from './open-checkpoint';
import { inOpeningOrder } from './opening-order';
import { identityOf, type FileOrigin } from './origin';
import { trackHolding, tracksOf, type Track } from './runs';
import { distinctTitles, titledOf } from './titles';
import { causeOf, unrecognizedProblems } from './unrecognized';

/** Enough to go back and forth between steps without opening them again. */
const MAX_OPEN = 8;

/** Damage is no emptiness: the latest step is shown even if nothing of it can be read. */
function isEmpty({ contents: { tensors, records, metadata }, problems }: OpenCheckpoint): boolean {
  const saysNothing = Object.values(metadata).every((value) => Array.isArray(value) && value.length === 0);
  return !records && tensors.length + problems.length === 0 && saysNothing;
}

/** All that one drop holds: any number of checkpoints, each opened when it is first wanted. */
export class Catalog {
  readonly origin: FileOrigin;
  discovery: Discovery;
  /** About what was named and could not even be listed. */
  readonly leftOut: Problem[] = [];
  /** What checking has found, by the identity of the files. */
  readonly checked: Map<string, Part[]>;
  readonly #opened = new LRUCache<number, Promise<OpenCheckpoint | undefined>>({ max: MAX_OPEN });
  readonly #failures = new Map<number, Problem[]>();
  /** Loose names of the files that some checkpoint's problems already speak of. */
  readonly #told = new Set<string>();

  #features: FeatureChoice | undefined;
  #titles: string[] | undefined;
  #tracks: Track[] | undefined;

  constructor(origin: FileOrigin, discovery: Discovery, checked = new Map<string, Part[]>()) {
    this.checked = checked;
    this.origin = origin;
    this.discovery = discovery;
  }

  /** About files that belong to no checkpoint, or to one that did not open. */
  get problems(): Problem[] {
    return [...[...this.#failures.values()].flat(), ...this.strayProblems];
  }

  /** About files that belong to no checkpoint. */
  get strayProblems(): Problem[] {
    return [...this.leftOut, ...this.discovery.problems, ...unrecognizedProblems(this.discovery, this.#told)];
  }

  /** Errors about what may be the model that the user came for. The one that did open is then only a substitute. */
  get unopenedModels(): Problem[] {
    return this.problems.filter((problem) => isError(problem) && !isAccessory(problem.file ?? ''));
  }

  /** Takes in what a deeper search has found. The checkpoints that are known keep their places. */
  extend(deeper: Discovery): void {
    const { found } = this.discovery;
    const taken = new Set(found.flatMap(({ roots }) => roots));
    const fresh = deeper.found.filter(({ roots }) => !roots.every((root) => taken.has(root)));
    this.discovery = { ...deeper, found: [...found, ...fresh] };
    this.#titles = this.#tracks = undefined;
  }

  /** By position in `discovery.found`. */
  get titles(): string[] {
    return (this.#titles ??= distinctTitles(this.discovery.found.map((found) => titledOf(found, this.origin))));
  }

  get tracks(): Track[] {
    return (this.#tracks ??= tracksOf(this.discovery, this.origin));
  }

  /** The track of this checkpoint, or else of the one that the user most likely came for among those that have one. */
  trackFor(choice?: number): Track | undefined {
    const { tracks } = this;
    if (tracks.length === 0) return undefined;
    const own = choice === undefined ? undefined : trackHolding(tracks, choice);
    if (own) return own;
    const numbered = new Set(tracks.flatMap(({ steps }) => steps.map((step) => step.choice)));
    return trackHolding(tracks, this.order.find((at) => numbered.has(at)) ?? -1);
  }

  /** Says which features are the image and the label, in all record files that are opened from now on. */
  chooseFeatures({ image, label }: FeatureChoice): void {
    if (image === undefined && label === undefined) return;
    this.#features = { image, label };
    this.#opened.clear();
  }

  /** Opens one record file again with other features. What its walk has found is kept. */
  async reopen(before: OpenCheckpoint, features: FeatureChoice): Promise<OpenCheckpoint> {
    const checkpoint = await OpenCheckpoint.open(before.found, this.origin, this.discovery, features);
    if (!before.recordsPending) checkpoint.contents.records?.restore(before.contents.records?.snapshot());
    this.#opened.set(this.discovery.found.indexOf(before.found), Promise.resolve(checkpoint));
    return checkpoint;
  }

  /** Why a checkpoint did not open, if it was tried. */
  failuresOf(index: number): Problem[] {
    return this.#failures.get(index) ?? [];
  }

  /** Takes over a checkpoint that was opened from an earlier listing. False if its files have changed, come or gone since. */
  adopt(checkpoint: OpenCheckpoint): boolean {
    const { found } = this.discovery;
    const at = found.findIndex(
      ({ name, format }) => name === checkpoint.found.name && format === checkpoint.found.format,
    );
    if (at < 0) return false;
    const paths = [...checkpoint.paths, ...[...found[at].roots, ...found[at].parts].map(({ path }) => path)];
    if (identityOf(this.origin, paths) !== identityOf(checkpoint.origin, paths)) return false;
    found[at] = checkpoint.found;
    this.#opened.set(at, Promise.resolve(checkpoint));
    return true;
  }

  /** Undefined if it cannot be opened. The reason is then among the problems. */
  inspect(index: number): Promise<OpenCheckpoint | undefined> {
    const opening = this.borrow(index);
    this.#opened.set(index, opening);
    return opening;
  }

  /** As `inspect`, but one that was not yet open is not kept. */
  borrow(index: number): Promise<OpenCheckpoint | undefined> {
    return this.#opened.get(index) ?? this.#open(index);
  }

  /** Throws the reason if it cannot be opened. */
  async require(index: number): Promise<OpenCheckpoint> {
    const checkpoint = await this.inspect(index);
    return checkpoint ?? failWith(this.failuresOf(index));
  }

  /** Positions in `discovery.found`, with the one that the user most likely came for first. */
  get order(): number[] {
    return inOpeningOrder(this.discovery.found);
  }

  /** The checkpoint that the user most likely came for, among those that open. One that is empty gives way to the next. */
  async openFirst(): Promise<OpenCheckpoint | undefined> {
    let empty: OpenCheckpoint | undefined;
    for (const index of this.order) {
      const checkpoint = await this.inspect(index);
      if (!checkpoint) continue;
      if (!isEmpty(checkpoint)) return checkpoint;
      if (empty) break;
      empty = checkpoint;
    }
    return empty;
  }

  async #open(index: number): Promise<OpenCheckpoint | undefined> {
    const found = this.discovery.found[index];
    try {
      const checkpoint = await OpenCheckpoint.open(found, this.origin, this.discovery, this.#features);
      this.#noteTold(checkpoint.problems);
      this.#failures.delete(index);
      return checkpoint;
    } catch (thrown) {
      const problems = [toProblem(thrown, found.name), ...(thrown instanceof ProblemError ? thrown.others : [])];
      const causes = [...new Set(problems.map((problem) => causeOf(problem, found, this.discovery) ?? problem))];
      this.#failures.set(index, causes);
      this.#noteTold(causes);
      // The server may be back when it is next wanted.
      if (causes.some(({ code }) => code === 'unreachable')) this.#opened.delete(index);
      return undefined;
    }
  }

  #noteTold(problems: Problem[]): void {
    for (const { file } of problems) if (file !== undefined) this.#told.add(looseName(file));
  }
}
