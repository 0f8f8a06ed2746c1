// Whether an open checkpoint will load. Like every finding, this is a pure function of its listing and its scans.
import { duplicateMatters, type Finding } from '../../analysis/findings/findings';
import { listedAs, tokenEmbedding } from '../../analysis/loading/embedding';
import type { ListedModel } from '../../analysis/loading/model';
import type { Embedding } from '../../analysis/loading/tokenizer';
import { adapterMismatches, deadAdapter, untiedHead, type Measured } from '../../analysis/loading/values';
import { willItLoad, type Loading } from '../../analysis/loading/will-it-load';
import { isError } from '../../core/model/problem';
import { isAccessory, isModelName } from '../../models/file-names';
import { isWhole, type Entry } from '../open/entry';
import { listedOf } from '../open/models';
import type { OpenCheckpoint } from '../open/open-checkpoint';

export interface ComponentLoading extends Loading {
  prefix: string;
  model: ListedModel;
}

const known = new WeakMap<OpenCheckpoint, { key: string; components: ComponentLoading[] }>();

/** From names and shapes. An optimizer's file has none. */
export function loadingOf(checkpoint: OpenCheckpoint): ComponentLoading[] {
  const { weights, found, folder, components } = checkpoint;
  if (isAccessory(found.name)) return [];
  // Damage among the values hides no tensor from the listing.
  const isComplete = !checkpoint.problems.some((problem) => isError(problem) && problem.tensor === undefined);
  const key = `${weights.length} ${isComplete}`;
  const last = known.get(checkpoint);
  if (last?.key === key) return last.components;
  const judged = components.map(({ prefix, config, architecture }) => {
    const tensors = weights.flatMap((entry) =>
      entry.tensor.name.startsWith(prefix) ? listedOf(entry, entry.tensor.name.slice(prefix.length)) : [],
    );
    const isAdapter = folder.adapterConfig !== undefined;
    const model = { tensors, config, architecture, isAdapter, isComplete, hasUsualName: isModelName(found.name) };
    return { ...willItLoad(model), prefix, model };
  });
  known.set(checkpoint, { key, components: judged });
  return judged;
}

export function loadingFindings(checkpoint: OpenCheckpoint): Finding[] {
  const { folder, entries, problems } = checkpoint;
  const own = loadingOf(checkpoint).flatMap((component) => {
    const { prefix, findings } = component;
    const named = findings.map((one) => ({
      ...one,
      tensor: prefix + one.tensor,
      message: one.message.replace(`"${one.tensor}"`, () => `"${prefix}${one.tensor}"`),
    }));
    return [...named, ...untiedHeads(checkpoint, component)];
  });
  if (!folder.adapterConfig || problems.some(isError)) return own;
  const stats = new Map(entries.map(({ tensor, summary }) => [tensor, summary?.stats]));
  const [config, tensors] = [folder.adapterConfig, [...stats.keys()]];
  return [
    ...own,
    ...adapterMismatches(config, tensors),
    ...deadAdapter(config, tensors, (tensor) => stats.get(tensor)),
  ];
}

/** The entry that the architecture has under this name, however it is stored. */
function entryNamed(
  { weights }: OpenCheckpoint,
  { prefix, model, unwrapped }: ComponentLoading,
  name: string,
): Entry | undefined {
  const stored = listedAs(model, unwrapped, name);
  return stored && weights.find(({ tensor }) => tensor.name === prefix + stored.name);
}

function untiedHeads(checkpoint: OpenCheckpoint, component: ComponentLoading): Finding[] {
  const { architecture } = component.model;
  if (!architecture || architecture.depth === 'none' || !architecture.isTieStated) return [];
  const measured = (entry: Entry): Measured => ({
    tensor: entry.tensor,
    stats: isWhole(entry) ? entry.summary?.stats : undefined,
    isQuantized: entry.recipe !== undefined || entry.partOf !== undefined,
  });
  return architecture.tied.flatMap((names) => {
    const [head, source] = names.map((name) => entryNamed(checkpoint, component, name));
    if (!head || !source) return [];
    const { duplicates } = checkpoint.scans;
    const stats = head.summary?.stats;
    const wasCompared = duplicates && stats && duplicateMatters(head.tensor, stats);
    const areSame = wasCompared ? duplicates.has(head.id) || duplicates.has(source.id) : undefined;
    return untiedHead(measured(head), measured(source), areSame);
  });
}

export function embeddingOf(checkpoint: OpenCheckpoint): (Embedding & { id: number }) | undefined {
  const [component, ...others] = loadingOf(checkpoint);
  if (!component || others.length > 0) return undefined;
  const listed = tokenEmbedding(component.model, component.unwrapped);
  const entry = listed && checkpoint.weights.find(({ tensor }) => tensor.name === component.prefix + listed.name);
  return entry && { id: entry.id, name: entry.tensor.name, rows: entry.tensor.shape[0] };
}
