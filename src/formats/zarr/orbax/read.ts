// A step of Orbax: one item's files, or a folder for each item. An item may be just JSON.
import { isJsonObject, parsePythonJson } from '../../../codecs/text/json';
import { readTextFile } from '../../../codecs/text/text-file';
import { groupBy } from '../../../core/collections';
import type { ByteSource } from '../../../core/io/byte-source';
import type { FileFinder } from '../../../core/io/file-set';
import { baseName, folderOf, staysInside } from '../../../core/io/paths';
import type { Checkpoint } from '../../../core/model/checkpoint';
import type { Metadata, MetadataValue } from '../../../core/model/metadata';
import { failWith, error, isError, ProblemError } from '../../../core/model/problem';
import type { Candidate } from '../../format';
import { quoted, type PythonLoader } from '../../python-loader';
import { UNFINISHED_SAVE } from '../probe';
import { arrayFiles, localProblem, nameOfFolder } from '../store';
import { indexFile, openItem, optionalJson } from './item';

const STEP_FILE = '_CHECKPOINT_METADATA';
/** Below a step's folder. */
const OWN_FILE =
  /(^|\/)(ocdbt\.process_[^/]*\/.*|(d|array_metadatas)\/[^/]*|_sharding|_strings\.json|commit_success\.txt)$/;
const JSON_ITEM = /^([^/]+)\/(metadata|metrics|data\.json)$/;
const OF_ARRAYS = /PyTree|Standard/;

export async function find(matches: ByteSource[], files: FileFinder): Promise<Candidate[]> {
  const steps = new Set(matches.flatMap(({ path }) => (baseName(path) === STEP_FILE ? folderOf(path) : [])));
  const stepOf = ({ path }: ByteSource): string => {
    const [folder, parent] = [folderOf(path), folderOf(folderOf(path).slice(0, -1))];
    return !steps.has(folder) && steps.has(parent) ? parent : folder;
  };
  return Array.from(groupBy(matches, stepOf), ([step, roots]): Candidate => {
    const items = [...new Set(roots.flatMap(({ path }) => (baseName(path) === STEP_FILE ? [] : folderOf(path))))];
    const parts = [
      ...files.under(step).filter(({ path }) => [OWN_FILE, JSON_ITEM].some((own) => own.test(path.slice(step.length)))),
      ...items.flatMap((item) => arrayFiles(files.under(item), files)),
    ];
    return { name: nameOfFolder(step, files), roots, parts, open: () => open(step, items, files) };
  });
}

async function open(step: string, items: string[], finder: FileFinder): Promise<Checkpoint> {
  const checkpoint: Checkpoint = { files: [], tensors: [], metadata: {}, problems: [] };
  const { problems } = checkpoint;
  const stepFile = finder.find(step + STEP_FILE);
  const about = (await optionalJson(stepFile, problems)) ?? {};
  const values = Object.entries(about).filter(([, value]) => !isEmpty(value));
  if (stepFile) checkpoint.files.push(indexFile(stepFile, 'step'));
  const attempt = (subject: string, work: () => Promise<void>): Promise<void> =>
    work().catch((thrown: unknown) => {
      const problem = localProblem(thrown, subject);
      problems.push(problem, ...(thrown instanceof ProblemError ? thrown.others : []));
    });

  for (const folder of items) {
    await attempt(folder, async () => {
      const prefix = folder.slice(step.length);
      const item = await openItem(folder, prefix, finder);
      checkpoint.tensors = checkpoint.tensors.concat(item.tensors);
      checkpoint.files = checkpoint.files.concat(item.files);
      checkpoint.unchecked = [...(checkpoint.unchecked ?? []), ...item.unchecked];
      for (const problem of item.problems) problems.push(problem);
      if (prefix === '') for (const entry of Object.entries(item.metadata)) values.push(entry);
      else if (!isEmpty(item.metadata)) values.push([prefix.slice(0, -1), item.metadata]);
    });
  }
  for (const source of items.includes(step) ? [] : finder.under(step)) {
    const [, item] = JSON_ITEM.exec(source.path.slice(step.length)) ?? [];
    if (!item || UNFINISHED_SAVE.test(source.path)) continue;
    checkpoint.files.push(indexFile(source, 'JSON item'));
    await attempt(
      source.path,
      async () => void values.push([item, parsePythonJson(await readTextFile(source), source.path)]),
    );
  }
  for (const folder of arrayItemsOf(about, step).filter((each) => !items.includes(each))) {
    // Asking for them is what fetches them, where a folder cannot be listed.
    for (const name of ['_METADATA', 'manifest.ocdbt']) finder.find(folder + name);
    const message = `${step + STEP_FILE} says that Orbax saved arrays in ${folder || 'its folder'}, but neither _METADATA nor manifest.ocdbt is there. Open the step's whole folder.`;
    problems.push(error('missing-file', message, { file: `${folder}_METADATA` }));
  }
  if (checkpoint.files.length === 1 && stepFile && problems.length === 0) {
    const message = `${stepFile.path} belongs to a step of Orbax, but none of its items is here. Open the step's whole folder.`;
    problems.push(error('missing-file', message, { file: stepFile.path }));
  }
  const errors = problems.filter(isError);
  if (checkpoint.tensors.length === 0 && errors.length > 0) failWith(errors);
  return { ...checkpoint, metadata: Object.fromEntries(values) };
}

function isEmpty(value: MetadataValue): boolean {
  return value === null || (isJsonObject(value) && Object.keys(value).length === 0);
}

/** The folders in which the step says that it has arrays. */
function arrayItemsOf({ item_handlers: handlers }: Metadata, step: string): string[] {
  const hasArrays = (handler: MetadataValue): boolean => typeof handler === 'string' && OF_ARRAYS.test(handler);
  if (!isJsonObject(handlers)) return hasArrays(handlers) ? [step] : [];
  return Object.keys(handlers).flatMap((item) =>
    hasArrays(handlers[item]) && staysInside(item) ? `${step}${item}/` : [],
  );
}

/** Orbax itself restores whole trees. TensorStore, which it is built on, reads one array. */
export const python: PythonLoader = ({ name }, { roots }) => {
  const paths = roots.map(({ path }) => path).sort((a, b) => a.length - b.length);
  const step = folderOf(paths.find((path) => path.endsWith('_CHECKPOINT_METADATA')) ?? paths[0]);
  const item = paths.map(folderOf).findLast((folder) => folder !== step && (step + name).startsWith(folder)) ?? step;
  const key = `${(step + name).slice(item.length)}/`;
  const store = paths.includes(`${item}manifest.ocdbt`)
    ? `{"driver": "ocdbt", "base": {"driver": "file", "path": os.path.join(item, "")}, "path": ${quoted(key)}}`
    : `{"driver": "file", "path": os.path.join(item, ${quoted(key)})}`;
  return `import os
import tensorstore as ts

item = os.path.abspath(${quoted(item || '.')})
store = ${store}
tensor = ts.open({"driver": "auto", "kvstore": store}, read=True).result().read().result()`;
};
