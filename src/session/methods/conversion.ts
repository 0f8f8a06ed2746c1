import { lastSteps } from '../../api/convert/averaging';
import { convert as runConversion } from '../../api/convert/convert';
import { errorsOfSource } from '../../api/convert/damage';
import type { ConvertRequest } from '../../api/convert/options';
import type { ConversionSource } from '../../api/convert/outputs';
import { planConversion } from '../../api/convert/planner';
import type { Verdict } from '../../api/convert/verify';
import { openLike } from '../../api/layouts/like';
import { distinctTitles, titledOf } from '../../api/open/titles';
import { listTensors, scanSome } from '../../api/scan/scan';
import { filterNeedsScan } from '../../api/table/filter';
import type { Job } from '../../core/io/job';
import { folderOf } from '../../core/io/paths';
import { fail } from '../../core/model/problem';
import { listed } from '../../core/text/humanize';
import type { FileRef } from '../../platform/file-ref';
import type { SessionState } from '../state';
import { checkpointMenu, partnerMenuOf, type CheckpointMenu } from '../views/adapter';
import { convertCommand } from '../views/convert/convert-command';
import { menuOf, type ConvertMenu } from '../views/convert/convert-menu';
import { planView, shownNotes, type Converted, type PlanView } from '../views/convert/conversion';

/** The page knows the selected tensors by their ids. `fill`, `like` and `average` use the models that were chosen for them. */
export type PageRequest = ConvertRequest & {
  selection?: number[];
  fill?: boolean;
  like?: boolean;
  average?: boolean;
  averageLast?: string;
  /** No scan runs in this session, so a filter of values has to start one. */
  mayScan?: boolean;
};

/** What another model is chosen for. */
export type Purpose = keyof SessionState['others'];

function ownSource({ catalog, shown, adapted }: SessionState): ConversionSource {
  if (adapted) return { origin: adapted.base.origin, checkpoint: adapted.base, adapter: adapted.adapter };
  return { origin: catalog.origin, checkpoint: shown?.checkpoint };
}

async function sourceOf(state: SessionState, request: PageRequest, job: Job): Promise<ConversionSource> {
  const [source, { fill, like, average }] = [ownSource(state), state.others];
  if (request.fill)
    source.fillFrom = fill ?? fail('bad-option', 'Choose the model to fill from, such as the base that was trained.');
  if (request.like) source.like = like ?? fail('bad-option', 'Choose the folder that has the config.json.');
  if (request.averageLast)
    [source.checkpoint, ...source.average] = await lastSteps(state.catalog, state.checkpoint, request.averageLast);
  else if (request.average)
    source.average = average.length > 0 ? average : fail('bad-option', 'Choose the checkpoints to average with.');
  for (const other of source.average ? [source.checkpoint ?? [], source.average].flat() : [])
    await listTensors(other, job);
  return source;
}

function byName(state: SessionState, { selection, ...request }: PageRequest): ConvertRequest {
  for (const key of ['fill', 'like', 'average', 'averageLast', 'mayScan'] as const) delete request[key];
  if (!selection) return request;
  // A weight stands for its parts, and a part for its weight, according to which of them are written.
  const entries = selection
    .map((id) => state.entry(id))
    .flatMap((entry) =>
      request.dequantize ? (typeof entry.partOf === 'object' ? entry.partOf : entry) : (entry.recipe?.parts ?? entry),
    );
  return { ...request, tensor: [...new Set(entries.map(({ tensor }) => tensor.name))] };
}

export function convertMenu(state: SessionState): ConvertMenu {
  return { ...menuOf(ownSource(state)), runSteps: state.track?.steps.length ?? 0 };
}

/** One to average with is added to those chosen before. Null forgets all that were chosen for the purpose. */
export async function chooseModel(
  state: SessionState,
  job: Job,
  purpose: Purpose,
  second: FileRef[] | number | null,
): Promise<void> {
  const { others, platform } = state;
  if (second === null) Object.assign(others, { [purpose]: purpose === 'average' ? [] : undefined });
  else if (purpose === 'fill' || purpose === 'probe') others[purpose] = await state.openSecond(second, job);
  else if (purpose === 'average') others.average = [...others.average, await state.openSecond(second, job)];
  else {
    const folder = typeof second === 'number' ? folderOf(state.catalog.discovery.found[second].name) : '';
    const refs =
      typeof second === 'number' ? state.catalog.origin.refs.filter(({ path }) => path.startsWith(folder)) : second;
    others.like = { ...(await openLike(platform, refs)), title: folder || (refs[0].folder ?? 'config.json') };
  }
}

export function modelMenu(
  { catalog, checkpoint, adapted, others }: SessionState,
  _: Job,
  purpose: Purpose | 'partner',
): CheckpointMenu {
  if (purpose === 'partner') return partnerMenuOf(catalog, checkpoint, adapted);
  if (purpose === 'fill' || purpose === 'probe') {
    const [other, own] = [others[purpose], checkpointMenu(catalog, checkpoint, 'base', others[purpose])];
    if (!other || own.chosen?.choice !== undefined) return own;
    // Most models' files have the same name.
    return {
      ...own,
      chosen: { title: distinctTitles([checkpoint, other].map(({ found, origin }) => titledOf(found, origin)))[1] },
    };
  }
  const menu = checkpointMenu(catalog, checkpoint, 'base', undefined);
  const averaged = distinctTitles(others.average.map(({ found, origin }) => titledOf(found, origin)));
  const title = purpose === 'like' ? others.like?.title : listed(averaged, 3);
  return { ...menu, chosen: title ? { title } : undefined };
}

export async function plan(state: SessionState, job: Job, request: PageRequest): Promise<PlanView> {
  const [source, named] = [await sourceOf(state, request, job), byName(state, request)];
  if (
    request.mayScan &&
    source.checkpoint &&
    filterNeedsScan({ text: named.filter ?? '', regex: named.regex ?? false })
  )
    await scanSome(source.checkpoint, source.checkpoint.all, job);
  const planned = await planConversion(source, named, job);
  return planView(planned, source.origin, errorsOfSource(source, named), convertCommand(source, named));
}

/** `target` is a place to save to, in the platform's own terms. */
export async function convert(
  state: SessionState,
  job: Job,
  request: PageRequest,
  target: unknown,
): Promise<Converted> {
  state.lastConversion = undefined;
  state.lastConversion = await runConversion(
    await sourceOf(state, request, job),
    byName(state, request),
    state.platform.destination(target),
    job,
  );
  const { files, notes, verify } = state.lastConversion;
  return { files, notes: shownNotes(notes), canVerify: verify !== undefined };
}

/** Reads the last conversion's output back. */
export function verify({ lastConversion }: SessionState, job: Job): Promise<Verdict> {
  return lastConversion?.verify?.(job) ?? fail('unsupported', 'There is no output to read back.');
}
