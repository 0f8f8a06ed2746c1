// What should be among the named files and is not. No reader can tell, as there is nothing for it to open.
import { groupBy } from '../../core/collections';
import { foldersAbove, baseName, folderOf } from '../../core/io/paths';
import { error, type Problem } from '../../core/model/problem';
import { listed } from '../../core/text/humanize';
import { folderOfCheckpoint, isAccessory, isModelName } from '../../models/file-names';
import { readingsOf } from '../../models/steps';
import type { Catalog } from '../open/catalog';

const MODEL_CONFIG = /^(adapter_)?config\.json$/;
const TRAINER_FILE = /^(trainer_state\.json|training_args\.bin)$/;

/** A problem for each step's folder that has no weights, and for each named folder that holds no checkpoint. */
export function absentModels({ origin, discovery, tracks }: Catalog): Problem[] {
  const { found, unrecognized } = discovery;
  const paths = origin.fileSet.all.map(({ path }) => path);
  // A model's file that is there and cannot be read has a problem of its own.
  const models = [
    ...found.flatMap(({ name }) => (isAccessory(name) ? [] : name)),
    ...unrecognized.flatMap(({ path }) => (isModelName(path) ? path : [])),
  ];
  const withModel = new Set(models.flatMap(foldersAbove));
  const withAccessory = new Set(found.flatMap(({ name }) => (isAccessory(name) ? folderOfCheckpoint(name) : [])));
  const runs = new Set(tracks.flatMap(({ run, track, inFolder }) => (inFolder && !isAccessory(track) ? run : [])));
  const problems: Problem[] = [];
  for (const [folder, own] of groupBy(paths, folderOf)) {
    // Files that were named one by one say nothing of what else their folder has.
    if (withModel.has(folder) || !own.some((path) => origin.isInNamedFolder(path))) continue;
    const names = own.map(baseName);
    const hasConfig = names.some((name) => MODEL_CONFIG.test(name));
    const isTrainers = names.some((name) => TRAINER_FILE.test(name));
    const isStep = readingsOf(own[0]).some(({ run, part }) => runs.has(run) && !part.includes('/'));
    const signs = Number(hasConfig) + Number(isStep) + Number(withAccessory.has(folder));
    if (!isTrainers && signs < 2) continue;
    const file = folder + (names.includes('adapter_config.json') ? 'adapter_model.safetensors' : 'model.safetensors');
    const message = `${folder || 'The folder'} has ${listed(names, 3)}, but no model: ${file} is missing, and there are no other weights. The save may have failed, or still be running.`;
    problems.push(error('missing-file', message, { file }));
  }

  const used = new Set([...models, ...found.map(({ name }) => name)].flatMap(foldersAbove));
  for (const folder of new Set(origin.refs.flatMap(({ namedFolder }) => namedFolder || []))) {
    if (used.has(folder) || problems.some(({ file }) => file?.startsWith(folder))) continue;
    problems.push(error('not-a-checkpoint', `${folder} was named, but holds no checkpoint.`, { file: folder }));
  }
  return problems;
}
